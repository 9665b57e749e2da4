/* Readings of threads. A sample has only those that ran, waited or are runnable. */
#ifndef PARSE_SOURCES_THREADS_H
#define PARSE_SOURCES_THREADS_H

#include "parse/recording/histogram_text.h"
#include "parse/schedstat/fields.h"
#include "parse/sources/holders.h"

#define MAX_THREAD_NAME 64
#define MAX_ANCESTORS 64

/* Which threads a run sampled. The first is for a choice that has not been made. */
enum task_set { TASKS_UNSET, TASKS_ALL, TASKS_WORKLOAD, TASKS_NONE };

/* As sched(7) numbers them. */
enum policy {
	POLICY_NORMAL,
	POLICY_FIFO,
	POLICY_RR,
	POLICY_BATCH,
	POLICY_IDLE = 5,
	POLICY_DEADLINE,
	POLICY_EXT,
	NR_POLICIES,
	POLICY_UNKNOWN = UINT8_MAX
};

enum reading_kind {
	READING_WHOLE,
	READING_BASELINE, /* only the tid and the values, as they were when the run began */
	READING_GONE,	  /* only the tid */
};

enum thread_flag {
	THREAD_IN_WORKLOAD = 1 << 0,
	THREAD_OF_KERNEL = 1 << 1,
	THREAD_IS_RECORDER = 1 << 2,
	THREAD_EXITED = 1 << 3, /* a trace read it at its last switch */
};

/* Read only for a thread that is runnable. */
struct runnable_reading {
	uint64_t at_ns;		   /* on the monotonic clock */
	uint64_t sleeps, switches; /* nvcsw, and that plus nivcsw */
	uint64_t wait_age_ns;	   /* the most that its open wait has lasted; 0 if unknown */
};

/* The group that setsid() gave a process. It counts only outside the CPU controller's cgroups. */
struct autogroup {
	uint32_t id; /* 0 if it has none, if they are disabled, or if that is unknown */
	int8_t nice;
};

struct pids {
	uint32_t *at;
	size_t len, cap;
};

struct thread_reading {
	uint32_t tid, pid;
	uint64_t start_ticks;
	uint64_t values[NR_RUNTIME_FIELDS]; /* as proc_pid_schedstat() prints them */
	const struct span *allowed;
	uint8_t kind;  /* an enum reading_kind */
	uint8_t flags; /* of enum thread_flag */
	char name[MAX_THREAD_NAME];

	char state; /* 0 if unknown */
	uint8_t policy;
	int8_t priority; /* the real-time priority for FIFO and RR, and else the nice value */
	uint32_t cpu;	 /* NO_CPU if unknown */
	uint32_t threads_in_process; /* 0 if unknown */
	const char *cgroup;	     /* NULL if unknown */
	char process[MAX_THREAD_NAME];
	struct runnable_reading runnable;
	uint64_t runtime_ns, period_ns; /* of a deadline thread; 0 if unknown */
	uint64_t life_ns;   /* from its start to its exit, if a trace saw that; else 0 */
	const char *cpuset; /* its cgroup in version 1's cpuset tree; NULL for the root */
	struct autogroup autogroup;
	uint32_t first_ancestor, nr_ancestors; /* of the sample's */
};

/* The first leaves out the second. */
enum wait_sum { SUM_WAIT_NS, SUM_THROTTLED_NS, SUM_WASTED_NS, NR_WAIT_SUMS };

/* What a trace counted of a thread since its last reading. */
struct thread_waits {
	uint64_t sums[NR_WAIT_SUMS];
	uint64_t open_ns; /* of the wait that it is in; or 0 */
	size_t reading;	  /* the index of its reading */
	struct pooled_histogram histogram;
	size_t first_part, nr_parts; /* of the sample's; what they leave has no known cause */
};

struct thread_readings {
	struct thread_reading *at;
	size_t len, cap;
	VEC(struct thread_waits) waits; /* in the order of their readings */
	VEC(struct traced_part) parts;
	struct pids ancestors; /* of each process, from its parent up */
	struct bucket_pool buckets;
	bool behind;	    /* there was no time to read every thread */
	bool expects_waits; /* the last line was a thread's, and was good */
};

/* What a run's header says. */
struct task_choice {
	enum task_set set;
	char *cgroup; /* from --cgroup, or NULL */
};

extern const struct source_parser tasks_parser;

const struct task_choice *run_tasks(const struct run_info *info);
/* `cgroup` is copied, and may be NULL. */
void run_set_tasks(struct run_info *info, enum task_set set, const char *cgroup);
bool run_has_threads(const struct run_info *info);
/* False if only some were sampled, or some were hidden from the recorder. */
bool run_has_all_tasks(const struct run_info *info);

/* Runnable and not on a CPU, where it would have been switched in once more than out. */
static inline bool thread_is_queued(const struct thread_reading *reading)
{
	return reading->state == 'R' && reading->values[CPU_PCOUNT] <= reading->runnable.switches;
}

static inline bool policy_has_rt_priority(enum policy policy)
{
	return policy == POLICY_FIFO || policy == POLICY_RR;
}

/* True if it runs before every fair task. */
static inline bool policy_is_real_time(enum policy policy)
{
	return policy_has_rt_priority(policy) || policy == POLICY_DEADLINE;
}

const char *policy_name(enum policy policy);
/* "fifo 50", "normal" or "normal, nice 5". */
void policy_put(struct buf *out, enum policy policy, int priority);

const struct thread_readings *sample_threads(const struct sample *sample);
struct thread_readings *sample_edit_threads(struct sample *sample);
void sample_set_threads_behind(struct sample *sample);
/* For a parser. The first takes the start of a line, up to the counts. */
bool thread_take_counts(struct substr *line, struct thread_reading *thread);
int sample_add_thread(struct sample *sample, const struct thread_reading *thread,
		      struct error *err);
void thread_keep_line(struct latest_lines *latest, struct substr line);

/* Appends a line of "tasks", for a whole reading. `allowed` stands in for its span. */
void thread_reading_put(struct buf *out, const struct thread_reading *thread,
			const struct cpuset *allowed, const struct pids *ancestors);
/* The lines of the other two kinds of reading. */
void thread_baseline_put(struct buf *out, uint32_t tid, const uint64_t *values);
void thread_gone_put(struct buf *out, uint32_t tid);
/* Appends the line that follows the thread's own. It has `nr_parts` of the parts. */
void thread_waits_put(struct buf *out, const struct thread_waits *waits,
		      const struct histogram *histogram, const struct traced_part *parts);

#endif
