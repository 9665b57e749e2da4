/* The run time, waiting and slices of each sampled thread. */
#ifndef REPORT_SOURCES_THREADS_H
#define REPORT_SOURCES_THREADS_H

#include "parse/sources/threads.h"
#include "report/sources/source.h"

extern const struct source_analyser threads_analyser;

/* One thread within a window. Valid only during the visit. */
struct thread {
	uint64_t number; /* in the order that threads were first seen */
	const struct thread_reading *latest;
	const uint64_t *counters; /* by enum cpu_field, up to NR_RUNTIME_FIELDS */
	bool has_gap;		  /* it exited, so its last moments are not counted */
};

/* Visits each thread that ran or waited in the window, and may use one of the selected CPUs. */
void threads_visit(const struct selection *selection,
		   void (*visit)(void *context, const struct thread *thread), void *context);
/* The counters of a CPU that a thread's `counters` stand for. */
const struct counter *threads_counters(const struct account *account);
/* True if the run has had a reading of any thread. */
bool threads_seen(const struct account *account);
/* What sampling misses, for a table of threads. */
void threads_note_sampling(const struct selection *selection, struct notes *notes);

#endif
