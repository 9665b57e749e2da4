/* A trace's waits, migrations and balancing time. */
#ifndef REPORT_SOURCES_TRACE_TRACE_H
#define REPORT_SOURCES_TRACE_TRACE_H

#include "report/sources/source.h"
#include "report/sources/trace/book.h"

extern const struct source_analyser trace_analyser;

/* Adds the waits that ended on the CPUs, and those that are open there at the window's end. */
void trace_add_histograms(struct histogram *sum, const struct account *account,
			  const struct window *window, const uint32_t *cpus, size_t count);

struct long_waits {
	struct long_wait *at; /* the longest first */
	size_t len, cap;
};

struct waiter_filter {
	const struct map *pid_by_tid;
	const char *cgroup; /* in which a wait ended; NULL for any */
	uint64_t from_ns,
		until_ns; /* it began between these, on the monotonic clock; 0 is no limit */
};

/* Lists at most so many, on the selected CPUs. `filter` may be NULL. */
void trace_list_worst(struct long_waits *waits, const struct selection *selection,
		      const struct waiter_filter *filter, size_t most);
struct moment trace_moment(const struct selection *selection, uint64_t monotonic_ns);

struct moves {
	struct logged_move *at;
	size_t len, cap;
};

/* Sums the moves to the selected CPUs: for each pair of CPUs and level, or else for each level and
 * cause. */
void trace_list_moves(struct moves *moves, const struct selection *selection, bool by_pair);

/* For the tables of those two. */
void trace_note_worst(const struct selection *selection, struct notes *notes);
void trace_note_absence(const struct selection *selection, struct notes *notes);

#endif
