/* What `record --decisions` counts, and where each count is. The BPF programs use these too. */
#ifndef PARSE_SOURCES_DECISION_CODES_H
#define PARSE_SOURCES_DECISION_CODES_H

#include "parse/sources/trace_codes.h"

/* The optional probes on the scheduler's functions, as bits. */
enum probe {
	PROBE_TIMING = 1 << 0,	   /* sched_balance_rq(), for balance_ns */
	PROBE_OUTCOMES = 1 << 1,   /* the same function */
	PROBE_REFUSALS = 1 << 2,   /* can_migrate_task() */
	PROBE_LLC = 1 << 3,	   /* can_migrate_llc(); or the kernel has no such refusals */
	PROBE_PLACEMENTS = 1 << 4, /* select_task_rq_fair() */
};

#define DECISION_PROBES (PROBE_OUTCOMES | PROBE_REFUSALS | PROBE_LLC | PROBE_PLACEMENTS)

/* What came of one call of sched_balance_rq(). */
enum attempt_outcome {
	OUTCOME_MOVED,
	/* The kernel counts these as balanced, */
	OUTCOME_NOT_ITS_TURN,
	OUTCOME_SERIALISED,
	OUTCOME_NO_BUSIEST_GROUP,
	OUTCOME_NO_BUSIEST_QUEUE,
	OUTCOME_ALL_PINNED,
	/* and these as failed. */
	OUTCOME_ONE_TASK,
	OUTCOME_TOO_BIG,
	OUTCOME_ALL_REFUSED,
	OUTCOME_FAILED, /* one of those three, without PROBE_REFUSALS */
	NR_OUTCOMES
};

/* Why can_migrate_task() said no. */
enum refusal {
	REFUSAL_AFFINITY,
	REFUSAL_CACHE_HOT,
	REFUSAL_THROTTLED,
	REFUSAL_PER_CPU,
	REFUSAL_DELAYED,
	REFUSAL_LLC_PREFERENCE,
	REFUSAL_OTHER,
	/* Nearly every attempt meets the source's running task, so this one explains little. */
	REFUSAL_RUNNING,
	NR_REFUSALS
};

/* Where a wake-up put the task. The first that applies is the choice. */
enum wake_choice {
	CHOICE_PREVIOUS,
	CHOICE_WAKER,
	CHOICE_SAME_CACHE, /* as its previous CPU */
	CHOICE_OTHER_CACHE,
	NR_CHOICES
};

/* What that CPU was doing. */
enum wake_target {
	TARGET_IDLE,
	TARGET_BUSY,
	TARGET_SCHED_IDLE, /* it had only SCHED_IDLE tasks, which the wakee preempts */
	TARGET_SYNC,	   /* it had only the waker, which was about to sleep */
	TARGET_NOT_CHOSEN, /* the task was pinned, still queued, or not of the fair class */
	NR_TARGETS
};

/* The nearest idle CPU that the task may use, if the fair class chose one that was not idle. */
enum idle_cpu { IDLE_CPU_NONE, IDLE_CPU_SAME_CACHE, IDLE_CPU_OTHER_CACHE, NR_IDLE_CPUS };

/* The counts of a domain. */
enum {
	FIRST_OUTCOME = 0,
	FIRST_REFUSAL = FIRST_OUTCOME + NR_BALANCE_TYPES * NR_OUTCOMES,
	ATTEMPTS_BY_OTHERS = FIRST_REFUSAL + NR_BALANCE_TYPES * NR_REFUSALS,
	NR_DOMAIN_DECISIONS
};

#define OUTCOME_AT(type, outcome) (FIRST_OUTCOME + (type)*NR_OUTCOMES + (outcome))
#define REFUSAL_AT(type, reason) (FIRST_REFUSAL + (type)*NR_REFUSALS + (reason))

/* Those of a CPU. */
enum {
	FIRST_PLACEMENT = 0,
	ATTEMPTS_FOR_OTHERS = FIRST_PLACEMENT + NR_CHOICES * NR_TARGETS * NR_IDLE_CPUS,
	BALANCE_FOR_OTHERS_NS,
	NR_CPU_DECISIONS
};

#define PLACEMENT_AT(choice, target, idle_cpu) \
	(FIRST_PLACEMENT + ((choice)*NR_TARGETS + (target)) * NR_IDLE_CPUS + (idle_cpu))

#endif
