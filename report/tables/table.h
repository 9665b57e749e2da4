/* Rows in order. Every format and the browser draw these. */
#ifndef TABLES_TABLE_H
#define TABLES_TABLE_H

#include "report/tables/row.h"

/* What --by picks. */
/* The options that only some tables obey. */
enum table_option {
	OBEYS_LEVEL = 1,
	OBEYS_CGROUP = 2,
	OBEYS_TASKS = 4,
	OBEYS_CLOCK = 8,
	OBEYS_COLUMNS = 16, /* --fields, --sort, --metric and --per */
	OBEYS_PID = 32,
};

struct table_kind {
	const char *name;    /* for --by */
	const char *key;     /* of its list of rows, in nested data */
	const char *heading; /* above the labels */
	bool labels_are_numbers;
	bool in_every_report;		      /* of nested data, and not only with --by */
	const struct table_kind *followed_by; /* optional: a second table, but for flat data */
	const struct row_kind *rows;	      /* whose identity columns head the table */

	const char *const
		*usual_columns; /* keys; ends with NULL. NULL if its rows have no values. */
	const char *const *traced_columns; /* optional: in their place, for a traced run */
	unsigned owners;		   /* whose counters --all shows; 0: only the usual */
	unsigned requested_owners;	   /* whose events and --metric columns it shows */

	unsigned obeys; /* of enum table_option */
	/* Optional: the table whose columns it has, when the query picks the workload. */
	const struct table_kind *for_workload;

	void (*build)(struct table *table);
	void (*add_notes)(const struct selection *selection, struct notes *notes); /* optional */

	/*
	 * For a table that can be as long as the run. Its `build` sets `records` and `nr_records`
	 * in place of adding rows, and each row is made when it is read.
	 */
	void (*make_row)(struct table *table, size_t record, struct row *row);
	void (*free_records)(void *records);
};

struct table {
	const struct table_kind *kind; /* NULL for a row's parts */
	const struct view *view;
	VEC(struct row) rows;	  /* in preorder */
	VEC(uint32_t) cpus;	  /* what their scopes point at, */
	VEC(struct value) values; /* and their stored values */

	void *records;
	size_t nr_records;
	VEC(uint32_t) order; /* of the records; empty if they are as built */
	struct row current;
};

/* Fills a zeroed table, in the kind's own order. */
void table_build(struct table *table, const struct table_kind *kind, const struct view *view);
/* Replaces the table's rows with the parts of a row. */
void table_build_parts(struct table *parts, const struct row *row);
void table_free(struct table *table);
#define AUTO_TABLE __attribute__((cleanup(table_free)))

static inline size_t table_len(const struct table *table)
{
	return table->rows.len + table->nr_records;
}

/* Works for any table, unlike `rows`. Valid until the next call. */
const struct row *table_row(struct table *table, size_t index);
/* Makes every row now, so that `rows` has them. Not for rows with stored values. */
void table_make_rows(struct table *table);
/* The depth of the deepest row. */
uint32_t table_depth(const struct table *table);
/* The lines that join a row to its parent, such as "│  ├─ ". */
void table_put_tree_prefix(struct buf *out, const struct table *table, const struct row *row,
			   bool ascii);

/* For builders: appends a row below `parent`, which must be the last row or an ancestor of it. */
struct row *table_add(struct table *table, const struct row_kind *kind, uint32_t parent,
		      struct scope scope);

/* Those whose files have nothing else to export. */
extern const struct table_kind level_table, thread_table, process_table, cgroup_table,
	interrupt_table, migration_table, migration_pair_table, bus_table;

#endif
