/* What the user asks of an input, as typed. A view checks it against a run. */
#ifndef TABLES_QUERY_H
#define TABLES_QUERY_H

#include "parse/sources/threads.h"
#include "report/accounting/account.h"

enum denominator { PER_DEFAULT, PER_RUN, PER_SECOND };

/* How much of each row will be read. */
enum detail {
	DETAIL_USUAL,
	DETAIL_ALL_COLUMNS,
	DETAIL_EVERYTHING, /* whatever --fields says, and the row's parts too */
};

struct strings {
	const char **at;
	size_t len, cap;
};

struct thread_query {
	/* Either is the workload, in place of the recorded one. */
	const char *cgroup;
	uint64_t pid;
	uint64_t start_ticks; /* of that process, if an earlier one had its pid; else 0 */
	enum task_set tasks;  /* whose to list */
};

struct query {
	const struct table_kind *by; /* NULL for the summary */
	struct cpuset cpus;	     /* empty: all */
	const char *level, *fields, *sort;
	struct strings metrics; /* NAME=EXPR */
	struct thread_query threads;
	enum denominator per;
	enum clock_kind clock;
	uint64_t step_ns; /* of a row of --by time; 0 for each interval */
	bool all;
	enum detail detail;
	bool hierarchy_only; /* no counts are wanted */
	struct hints hints;
};

static inline bool query_names_workload(const struct query *query)
{
	return query->threads.cgroup || query->threads.pid;
}

/* True if it asks for the workload's threads alone. */
static inline bool query_picks_workload(const struct query *query)
{
	return query->threads.tasks == TASKS_WORKLOAD ||
	       (query_names_workload(query) && query->threads.tasks != TASKS_ALL);
}

static inline bool query_wants_all_columns(const struct query *query)
{
	return query->all || query->detail == DETAIL_ALL_COLUMNS;
}

#endif
