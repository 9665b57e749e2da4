/* The rows of each view, in order. Text, CSV, JSON and the browser all draw these. */
#ifndef TABLES_TABLE_H
#define TABLES_TABLE_H

#include "report/tables/rows/intervals.h"

#define NO_ROW UINT32_MAX

/* Among siblings, rows keep this order however they are sorted. */
enum row_kind {
	ROW_TOTAL,
	ROW_LEVEL,
	ROW_DOMAIN,
	ROW_OUTSIDE, /* CPUs that stand beside the tree, for one reason */
	ROW_CPU,
	ROW_INTERVAL,
	ROW_THREAD,
	ROW_BUS,
};

struct row {
	enum row_kind kind;
	struct scope scope;
	uint32_t id;	 /* its place before any sorting */
	uint32_t parent; /* an index of the table, or NO_ROW */
	uint32_t depth;
	uint32_t size;		 /* of its subtree, itself included */
	bool last;		 /* among its siblings */
	const struct span *span; /* of a domain; for a bus, the package if it is known */
	const struct frozen_interval *interval;
	const struct thread_reading *thread;
};

struct thread_row {
	struct thread_reading latest;
	uint64_t number;
	bool has_gap;
};

/* The rows are in preorder. */
struct table {
	VEC(struct row) rows;
	VEC(struct thread_row) threads;
	VEC(uint32_t) members; /* what their scopes point at */
};

enum tree_option {
	TREE_CPUS = 1 << 0,  /* a row for each CPU, below its innermost domain */
	TREE_TOTAL = 1 << 1, /* a first row for all the CPUs, unless one domain has them all */
	TREE_ALWAYS_TOTAL = 1 << 2,
};

/* Each fills a zeroed table. */
void table_tree(struct table *table, const struct view *view, unsigned options);
void table_levels(struct table *table, const struct view *view);
void table_cpus(struct table *table, const struct view *view);
void table_intervals(struct table *table, const struct view *view,
		     const struct intervals *intervals);
/* Those that ran or waited, most waiting first. */
void table_threads(struct table *table, const struct view *view);
/* The machine's bus counters, then each package's if there are several. */
void table_buses(struct table *table, const struct view *view);
/* The table of `--by`, sorted as the query asks. */
void table_by(struct table *table, const struct view *view, enum grouping by,
	      const struct intervals *intervals);
void table_free(struct table *table);
#define AUTO_TABLE __attribute__((cleanup(table_free)))

/* Orders siblings. Absent values go last; ties fall to the next key, then to the order built. */
void table_sort(struct table *table, const struct sort_keys *keys);
/* The same, by numbers of the caller's: `count` values for each row, in the present order. */
void table_sort_values(struct table *table, const struct value *values, const bool *descending,
		       size_t count);
/* The depth of the deepest row. */
uint32_t table_depth(const struct table *table);
/* Marks which rows to show so that at most `most` are: the outer levels, then the most waiting. */
bool *table_fold(const struct table *table, size_t most);

/* For builders: appends a row below `parent`, which must be the last row or an ancestor of it. */
struct row *table_add(struct table *table, enum row_kind kind, uint32_t parent, struct scope scope);

/* Whether what the row has on these sides is all exact. */
bool row_complete(const struct row *row, unsigned owners);

static inline const struct thread_reading *row_thread(const struct row *row)
{
	return row->thread;
}

/* Of a ROW_CPU or a ROW_OUTSIDE. */
static inline const struct hierarchy_cpu *row_cpu(const struct row *row)
{
	return hierarchy_cpu(&row->scope.account->hierarchy, row->scope.cpus[0]);
}

#endif
