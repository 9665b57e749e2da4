/* The kinds of thing that a trace counts. The BPF programs use these too. */
#ifndef PARSE_SOURCES_TRACE_CODES_H
#define PARSE_SOURCES_TRACE_CODES_H

/* Why a task was runnable and not running. The first that applies is the cause. */
enum wait_cause {
	CAUSE_QUOTA,	 /* on its cgroup, or above it */
	CAUSE_BUDGET,	 /* real-time throttling, or its deadline runtime */
	CAUSE_INTERRUPT, /* or the hypervisor */
	CAUSE_OWN,	 /* a task of its process ran; or both are of the workload */
	CAUSE_REAL_TIME,
	CAUSE_KERNEL,
	CAUSE_NEIGHBOUR,
	CAUSE_IDLE, /* the CPU was idle, or leaving idle */
	CAUSE_UNKNOWN,
	NR_CAUSES
};

enum move_cause {
	MOVE_WAKEUP,
	MOVE_FORK,
	MOVE_EXEC,
	MOVE_BALANCE,
	MOVE_ACTIVE,
	MOVE_NUMA,
	MOVE_AFFINITY,
	MOVE_CLASS,
	MOVE_OTHER,
	NR_MOVE_CAUSES
};

/* In the order of enum idle_type. */
enum { BALANCE_BUSY, BALANCE_IDLE, BALANCE_NEWIDLE, NR_BALANCE_TYPES };

enum loss {
	LOST_WAITS,   /* a switch was missed, or its task was not followed */
	LOST_THREADS, /* the record of one that exited or changed cgroup */
	LOST_WORST,   /* the record of a long wait */
	LOST_MOVES,
	LOST_BALANCING,
	LOST_DECISIONS, /* the outcome of an attempt, or a refusal */
	LOST_REFUSED,	/* the name of a refused task */
	LOST_PLACEMENTS,
	NR_LOSSES
};

#endif
