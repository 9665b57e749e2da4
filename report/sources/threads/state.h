/* Where the threads are in the ledger, and what is remembered of each. */
#ifndef REPORT_SOURCES_THREADS_STATE_H
#define REPORT_SOURCES_THREADS_STATE_H

#include "parse/sources/threads.h"
#include "report/accounting/account.h"
#include "report/accounting/member_pool.h"
#include "report/sources/threads/real_time_runs.h"
#include "report/sources/trace/state.h"

/* A thread's cells. The first are those of enum cpu_field. */
enum {
	THREAD_STALLED_NS = NR_RUNTIME_FIELDS, /* of its waiting, whole intervals without a slice */
	THREAD_BEHIND_RT_NS, /* of its waiting, the most that real-time threads can have caused */
	THREAD_CPU,	     /* not sums: these two are the latest readings */
	THREAD_STATE,
	THREAD_TRACE, /* only with a trace: those of enum trace_field, from here */
};

/* Those of a CPU that a thread has too: three of enum cpu_field, and then those of enum
 * trace_field. */
#define NR_THREAD_COUNTERS (NR_RUNTIME_FIELDS + NR_TRACE_FIELDS)

/* For each CPU, the intervals in which a thread's wait there was open, or was booked late. */
enum { WAITS_OPEN, WAITS_LATE, NR_WAIT_INCIDENTS };

struct thread_identity {
	struct thread_reading latest;
	uint64_t number;      /* as in struct member */
	uint64_t read_ns;     /* the run's elapsed time at that reading */
	uint64_t unbooked_ns; /* see struct wait_verdict */
	uint64_t open_ns;     /* from a trace, at that reading */
	uint64_t earlier_ns;  /* waiting within the run, but in no known interval of it */
	uint64_t cpu_votes;
	uint32_t usual_cpu; /* where it spent most of its runnable time, if any CPU had most */
	bool queued_since_start;
	bool exited;
};

struct exited_thread {
	uint64_t values[NR_RUNTIME_FIELDS];
	size_t next; /* of the same process; an index plus one */
};

struct threads_state {
	struct member_pool pool;
	struct map slot_by_tid; /* of the live threads; the slot plus one */
	struct counter counters[NR_THREAD_COUNTERS];
	struct interval_log histograms; /* by a thread's number */
	uint32_t behind_cell;		/* counts the samples that could not read every thread */
	uint32_t lacking_cell;		/* and those that had a bad line */
	uint32_t lacked_last_cell;	/* not a sum: 1 if the latest sample had one */
	uint64_t all_read_ns;		/* the run's elapsed time at the latest sample that could */
	uint32_t incident_group;
	uint32_t by_cpu_group; /* without /proc/schedstat: run time and waiting, by each thread's
				  CPU */
	uint64_t start_ticks;  /* of the run, on the clock of a thread's start time */
	struct real_time_runs real_time;

	/* Those that the latest sample found gone. */
	VEC(struct exited_thread) exited;
	struct map exited_by_pid; /* an index plus one */
};

extern const struct attachment_type threads_in_account;

static inline const struct threads_state *threads_state(const struct account *account)
{
	return attachments_peek(&account->sources, &threads_in_account);
}

#endif
