/* The run time, waiting and slices of each sampled thread. */
#ifndef REPORT_SOURCES_THREADS_THREADS_H
#define REPORT_SOURCES_THREADS_THREADS_H

#include "report/accounting/histogram_log.h"
#include "report/sources/source.h"
#include "report/sources/threads/book.h"
#include "report/sources/threads/subject.h"

extern const struct source_analyser threads_analyser;

/*
 * One thread within a window, for as long as it stayed in one cgroup and in or out of the workload.
 * Valid only during the visit.
 */
struct thread {
	uint64_t number;       /* in the order that they were first seen */
	uint64_t first_number; /* the same for all the stays of one thread */
	const struct thread_reading *latest;
	const uint64_t *counters;	 /* by enum thread_counter */
	const char *came_from, *went_to; /* cgroups, if it moved at an unknown time; else NULL */
	uint64_t alive_ns;		 /* it ran, waited or slept for so long */
	uint32_t bounds;		 /* a bit for each that is a lower bound */
	uint32_t last_cpu, usual_cpu;	 /* NO_CPU if unknown */
	char state;
	bool exited, in_workload;
	bool is_estimate; /* only the workload is visited, and it came into that cgroup */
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
/* Adds the `number` of each listed thread, as a key. */
void threads_list_numbers(const struct selection *selection, struct map *numbers);
/* Sets `from_ticks` and `until_ticks`, from the other tasks of the run that had its id. */
void threads_delimit_subject(const struct account *account, struct subject *subject);
/* True if some of its counts may be from before it came into that cgroup, which may be NULL. */
bool thread_came_into(const struct thread *thread, const char *cgroup);
/* The counters that are not exact as that cgroup's: its bounds, or all if it came or went. */
uint32_t thread_bounds_in(const struct thread *thread, const char *cgroup);
/* With a trace: the histogram of each thread's waits, by its number. */
void threads_sum_histograms(const struct selection *selection, struct histograms *by_number);
/* The counters that are lower bounds for every thread, and so for any sum over threads. */
uint32_t threads_bounds(const struct selection *selection);
/* True if the window starts at a sample with a bad line, whose counts then land in it. */
bool threads_may_be_late(const struct selection *selection);
/* True if a command, -p or --cgroup picks out some of the threads. */
bool selection_has_workload(const struct selection *selection);
/* The cgroup that is the workload, or NULL. */
const char *selection_workload_cgroup(const struct selection *selection);
/* `chosen` is the path of --cgroup, or NULL. The flags are of enum thread_flag. */
bool is_in_workload(const char *chosen, const char *cgroup, uint8_t flags);
/* True if some sample had no time to read them all. */
bool threads_were_behind(const struct selection *selection);
/* What sampling misses, for a table of threads. */
void threads_note_sampling(const struct selection *selection, struct notes *notes);
/* Explains the estimates of a cgroup that a thread came into. NULL is for any cgroup. */
void threads_note_arrivals(const struct selection *selection, const char *cgroup,
			   struct notes *notes);

#endif
