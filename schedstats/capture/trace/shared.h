/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs and the recorder share. */
#ifndef CAPTURE_TRACE_SHARED_H
#define CAPTURE_TRACE_SHARED_H

#include "lib/buckets.h"
#include "parse/sources/trace_codes.h"

#define COMM_WORDS 2
#define MASK_WORDS 128 /* for 8,192 CPUs, which is the kernel's limit */
#define SWITCH_LOG_SIZE 256
#define PAIR_SLOTS 4096
#define LONGEST_KEPT 10
#define RAN_INSTEAD_SLOTS 8
#define BALANCE_LEVELS 16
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
	struct cgroup_numbers workload_cgroup; /* one of them, or neither, is set */
	__u64 least_wasted_ns; /* a shorter wait is not worth a search for an idle CPU */

	/* The programs'. */
	__u64 pid_namespace;
	__u32 pid_level;
	__u32 recorder, workload; /* their pids, as the kernel has them */
	__u32 has_hog;		  /* a real-time task has held its CPU for long */
	__u32 dying;		  /* tasks between their exit and their last switch */
};

struct switch_entry {
	__u64 at;	 /* on the run queue's clock */
	__u32 task, tid; /* the kernel's pid, and the one in the recorder's namespace */
	__u64 comm[COMM_WORDS];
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

	__u64 switches, wait_ns, throttled_ns, max_ns;
	__u32 new_interval;		  /* the recorder sets it */
	__u32 other_word;		  /* of the mask, for the next search for an idle CPU */
	__u64 task_group, throttle_clock; /* of the last task here whose group has been throttled */
	__s64 clock_offset;		  /* the run queue's clock less the monotonic */
	struct longest_waits longest[2];  /* of other tasks, and of the workload */
	__u64 lost[NR_LOSSES];
	__u64 balance_start[2]; /* newidle balancing, and the other kinds */
	__u32 buckets[NR_BUCKETS];
	struct balance_time balance[BALANCE_LEVELS];
	struct switch_entry log[SWITCH_LOG_SIZE];
	__u64 pairs[PAIR_SLOTS];
} __attribute__((aligned(CACHE_LINE)));

enum record_type { RECORD_TASK = 1, RECORD_WAIT };

enum task_record_flag {
	RECORD_IN_WORKLOAD = 1 << 0,
	RECORD_IS_RECORDER = 1 << 1,
	RECORD_IS_FIRST = 1 << 2, /* of this task in the run */
	RECORD_EXITED = 1 << 3,
};

/* Only the used `words` are sent: the mask, and then a bucket and its count in each. */
struct task_record {
	__u32 type, flags;
	__u32 tid, pid;
	__u32 old_tid; /* before an exec from another thread than the leader; else 0 */
	__u32 state, exit_state, task_flags;
	__u32 cpu, threads, policy, rt_priority, static_priority;
	__u32 nr_words;
	__u64 start_ns, at_ns;
	struct cgroup_numbers cgroup;
	__u64 counts[3], counts_at_start[3]; /* run time, run_delay and pcount */
	__u64 sleeps, preemptions;
	__u64 wait_ns, throttled_ns, wasted_ns, max_ns; /* since its last record */
	__u64 open_ns,
		open_gain_ns; /* its present wait, and the part of that since its last record */
	__u64 comm[COMM_WORDS], process_comm[COMM_WORDS];
	__u64 words[MASK_WORDS + NR_BUCKETS];
};

struct ran_instead_slot {
	__u32 task, tid;
	__u64 ns;
	__u64 comm[COMM_WORDS];
};

struct wait_record {
	__u32 type;
	__u16 is_open, in_workload;
	__u32 tid, pid, cpu, idle_cpu;
	__u64 number; /* the task's slices before it */
	__u64 start_ns, wait_ns, throttled_ns;
	struct cgroup_numbers cgroup;
	__u64 comm[COMM_WORDS];
	struct ran_instead_slot ran_instead[RAN_INSTEAD_SLOTS];
};

#endif
