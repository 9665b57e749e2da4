/* The run time, waiting and slices of each sampled thread. */
#ifndef REPORT_SOURCES_THREADS_THREADS_H
#define REPORT_SOURCES_THREADS_THREADS_H

#include "parse/sources/threads.h"
#include "report/sources/source.h"
#include "report/sources/threads/state.h"

extern const struct source_analyser threads_analyser;

/* One thread within a window. Valid only during the visit. */
struct thread {
	uint64_t number; /* in the order that threads were first seen */
	const struct thread_reading *latest;
	uint64_t counters[NR_THREAD_COUNTERS];
	uint64_t stalled_ns;   /* of its waiting, whole intervals without a slice */
	uint64_t behind_rt_ns; /* of its waiting, the most that real-time threads can have caused */
	/* NO_CPU and 0 if unknown. */
	uint32_t last_cpu, usual_cpu;
	char state;
	bool has_gap; /* so the counters are lower bounds */
	bool exited, in_workload;
};

enum thread_filter {
	THREADS_ACTIVE, /* those that ran, waited or were runnable in the window */
	THREADS_LISTED, /* of those, only the workload's if there is one, unless the query asks for
			   all */
	THREADS_IDLE,	/* the others that are alive and were recorded */
};

/* Visits the threads that were on a selected CPU; or, where that is unknown, may use one. */
void threads_visit(const struct selection *selection, enum thread_filter filter,
		   void (*visit)(void *context, const struct thread *thread), void *context);
/* With a trace: the histogram of each thread's waits, by its number. */
void threads_sum_histograms(const struct selection *selection, struct histograms *by_number);
/* The counters that are lower bounds, as bits, of a thread or a sum over threads. `has_gap` is as
 * in struct thread. */
uint16_t threads_bounds(const struct selection *selection, bool has_gap);
/* True if the window starts at a sample with a bad line, whose counts then land in it. */
bool threads_may_be_late(const struct selection *selection);
/* The counters of a CPU that a thread's `counters` stand for. */
const struct counter *threads_counters(const struct account *account);
/* A CPU's run_delay; or without /proc/schedstat, the waiting of its threads. */
struct counter threads_cpu_waiting(const struct account *account);
/* True if the run has had a reading of any thread. */
bool threads_seen(const struct account *account);
/* True if a command, -p or --cgroup picks out some of the threads. */
bool selection_has_workload(const struct selection *selection);
/* The cgroup that is the workload, or NULL. */
const char *selection_workload_cgroup(const struct selection *selection);
/* What sampling misses, for a table of threads. */
void threads_note_sampling(const struct selection *selection, struct notes *notes);

#endif
