/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs and the recorder share. */
#ifndef CAPTURE_TRACE_SHARED_H
#define CAPTURE_TRACE_SHARED_H

#include "lib/buckets.h"
#include "parse/sources/decision_codes.h"

#define COMM_WORDS 2
#define MASK_WORDS 128 /* for 8,192 CPUs, which is the kernel's limit */
#define TURN_LOG_SIZE 256
#define PART_SLOTS 20
#define PAIR_SLOTS 4096
#define LONGEST_KEPT 10
#define RAN_INSTEAD_SLOTS 8
#define BALANCE_LEVELS 16
#define PROCESS_SLOTS 256
#define NAME_SLOTS 64
#define CACHE_LINE 64

/* A pair of CPUs and its count are one word, so that the recorder can take both in one exchange. */
#define PAIR_KEY(kind, from, to) ((__u64)(kind) << 60 | (__u64)(from) << 46 | (__u64)(to) << 32)
#define PAIR_KIND(word) ((word) >> 60)
#define PAIR_FROM(word) ((word) >> 46 & 0x3fff)
#define PAIR_TO(word) ((word) >> 32 & 0x3fff)
#define PAIR_COUNT_MAX 0xffffffffULL
/* The kinds below this are those of enum move_cause. This one counts units of time, rounded down.
 */
#define PAIR_WASTED 15
#define WASTED_SHIFT 10

/* Values of `idle_since` that are no time. */
#define IDLE_UNKNOWN 0
#define IDLE_FROM_START 1
#define NOT_IDLE (~0ULL)

#define NO_IDLE_CPU 0xffffffffU

enum scan {
	SCAN_FOLLOW, /* gives each task its storage */
	SCAN_ATTACH, /* once switches are hooked, finds who is running */
	SCAN_RUN_START,
	SCAN_SAMPLE
};

/* A cgroup's id in the CPU controller's tree, and in that of version 2. */
struct cgroup_numbers {
	__u64 cpu, v2;
};

struct control {
	/* The recorder's. */
	__u32 scan; /* an enum scan */
	__u32 nr_cpus;
	__u32 workload_pid;	     /* in the recorder's namespace; or 0 */
	__u32 children_are_workload; /* the recorder's, from now on */
	__u32 may_allocate;	     /* in the scheduler */
	__u32 cgroup_v1;
	__u32 probes;			       /* of enum probe: those that are attached */
	struct cgroup_numbers workload_cgroup; /* one of them, or neither, is set */
	__u64 least_wasted_ns; /* a shorter wait is not worth a search for an idle CPU */
	__u64 run_start_ns;

	/* The programs'. */
	__u64 logged_changes; /* of cgroup */
	__u64 pid_namespace;
	__u32 pid_level;
	__u32 recorder, workload; /* their pids, as the kernel has them */
	__u32 has_llc_preference; /* the kernel has cache-aware scheduling */
	__u32 has_hog;		  /* a real-time task has held its CPU for long */
	__u32 dying;		  /* not 0 while a task is between its exit and last switch */
};

/* The scan can run at the same time as a hook, so each has its own copy of what both would write.
 */
enum user { USER_SCHEDULER, USER_SCAN, USER_CGROUP, NR_USERS };

enum task_flag {
	TASK_IN_WORKLOAD = 1 << 0,
	TASK_IS_RECORDER = 1 << 1,
	TASK_OF_KERNEL = 1 << 2,
	TASK_HAS_SIBLINGS = 1 << 3,
};

/* A task that had a CPU; or several with one key, and then an id that differed is 0. */
struct holder_id {
	__u64 key; /* a hash of all but the thread's name and the ids; 0 for no holder */
	struct cgroup_numbers cgroup;
	__u64 comm[COMM_WORDS], process_comm[COMM_WORDS];
	__u32 tid, pid; /* in the recorder's namespace */
	__u8 policy;
	__s8 priority;
	__u8 flags; /* of enum task_flag */
};

/* The time from one switch to the next, or the sum of several between `start` and `end`. */
struct turn {
	__u64 start, end, ns, interrupt_ns;
	__u32 tgid;	/* the kernel's; 0 for the idle task */
	__u32 is_first; /* all turns before it in the log had ended by its start */
	struct holder_id holder;
};

struct turn_log {
	__u64 count;
	struct turn at[TURN_LOG_SIZE];
};

/* A CPU's turn in progress, as it began. */
/* A task's css_set alone does not show every change of cgroup: an address can recur. */
struct cgroup_stamp {
	__u64 css_set, logged_changes;
};

struct open_turn {
	__u64 task; /* its address; 0 until it is known */
	__u64 since, interrupt_clock;
	struct cgroup_stamp cgroup_stamp;
	__u32 tid, pid, in_workload;
	int prio;
};

struct part_slot {
	__u64 ns; /* 0 if the slot is free */
	__u32 cause, cpu;
	struct holder_id holder;
};

struct balance_time {
	__u64 ns[NR_BALANCE_TYPES], calls[NR_BALANCE_TYPES];
	__u64 weight; /* the domain's CPUs */
};

struct longest_waits {
	__u64 least, ns[LONGEST_KEPT];
};

/* The counters only grow, but the recorder zeroes `max_ns` and the pairs as it reads them. */
struct cpu_trace {
	/* Other CPUs read these, so they have a cache line that most switches do not write. */
	__u64 idle_since;
	__u64 claimed_until; /* its idle time up to here is counted as wasted already */
	__u32 offline;
	__u32 padding[(CACHE_LINE - 20) / sizeof(__u32)];

	struct open_turn open_turn;
	__u64 rq;	    /* its address */
	__s64 clock_offset; /* the run queue's clock less the monotonic */
	__u64 max_ns;
	__u64 cause_ns[NR_USERS][NR_CAUSES];
	__u32 new_interval; /* the recorder sets it */
	__u32 other_word;   /* of the mask, for the next search for an idle CPU */
	__u64 block;	    /* the number of the turn in `older` that opened the last block */
	struct longest_waits longest[2]; /* of other tasks, and of the workload */
	__u64 lost[NR_LOSSES];
	__u64 balance_start[2]; /* newidle balancing, and the other kinds */
	__u32 buckets[NR_BUCKETS];
	struct balance_time balance[BALANCE_LEVELS];
	struct turn_log recent, older;
	__u64 pairs[PAIR_SLOTS];
} __attribute__((aligned(CACHE_LINE)));

/* How often a process's tasks were refused for one reason, at one domain. */
struct refused {
	__u64 count; /* 0 if the slot is free */
	__u64 comm[COMM_WORDS];
	union {
		struct {
			__u32 pid; /* 0 for any process of that name */
			__u16 cpu;
			__u8 level, reason;
		};
		__u64 id;
	};
};

struct domain_decisions {
	__u64 weight; /* the domain's CPUs */
	__u64 counts[NR_DOMAIN_DECISIONS];
};

/* The counts only grow, but the recorder zeroes those of `refused` as it reads them. */
struct cpu_decisions {
	/* The recorder's: the first CPU of its last-level cache. Other CPUs read it. */
	__u32 cache;
	__u32 padding[CACHE_LINE / sizeof(__u32) - 1];

	__u64 counts[NR_CPU_DECISIONS];
	struct domain_decisions domains[BALANCE_LEVELS]; /* by sd->level */
	/* In the attempts that this CPU made. A process without a slot goes by its name alone. */
	struct refused refused[PROCESS_SLOTS + NAME_SLOTS];
} __attribute__((aligned(CACHE_LINE)));

static inline __u64 hash_word(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

enum record_type { RECORD_TASK = 1, RECORD_WAIT };

/* These follow enum task_flag. */
enum task_record_flag {
	RECORD_IS_FIRST = 1 << 4, /* of this task in the run */
	RECORD_EXITED = 1 << 5,
};

#define PART_WORDS (sizeof(struct part_slot) / sizeof(__u64))
/* The scan adds the parts of an open wait to the task's own. */
#define RECORD_WORDS (MASK_WORDS + NR_BUCKETS + PART_WORDS * 2 * (PART_SLOTS + NR_CAUSES))

/* Only the used `words` are sent: the mask, then a bucket and its count in each, then the parts. */
struct task_record {
	__u32 type, flags;
	__u32 tid, pid;
	__u32 old_tid; /* before an exec from another thread than the leader; else 0 */
	__u32 state, exit_state;
	__u32 cpu, threads, policy, rt_priority, static_priority;
	__u32 parent, autogroup; /* each is 0 if it has none */
	__s32 autogroup_nice;
	__u32 nr_words, nr_parts;
	__u64 start_ns, at_ns, age_ns;
	struct cgroup_numbers cgroup;
	__u64 counts[3], counts_at_start[3]; /* run time, run_delay and pcount */
	__u64 sleeps, preemptions;
	__u64 runtime_ns, period_ns; /* of a deadline task */
	__u64 wasted_ns, max_ns;     /* since its last record */
	__u64 open_ns;		     /* its present wait */
	__u64 comm[COMM_WORDS], process_comm[COMM_WORDS];
	__u64 words[RECORD_WORDS];
};

struct ran_instead_slot {
	__u64 ns;
	__u64 comm[COMM_WORDS];
	__u32 tid;
};

struct wait_record {
	__u32 type;
	__u16 is_open, in_workload;
	__u32 tid, pid, cpu, idle_cpu;
	__u64 number; /* the task's slices before it */
	__u64 start_ns, wait_ns;
	__u64 throttled_ns, budget_ns; /* parts of it */
	__u64 stay_ns;		       /* on `cpu` */
	struct cgroup_numbers cgroup;
	__u64 comm[COMM_WORDS];
	struct ran_instead_slot ran_instead[RAN_INSTEAD_SLOTS];
};

#endif
