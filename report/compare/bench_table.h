/* The runs of `bench`, as a comparison of its columns for each of its rows. */
#ifndef REPORT_COMPARE_BENCH_TABLE_H
#define REPORT_COMPARE_BENCH_TABLE_H

#include "report/compare/comparison.h"

struct bench_label {
	char *text;
	uint32_t place; /* as it was recorded */
	size_t seen;	/* the number of its first run */
};

struct bench_labels {
	struct bench_label *at;
	size_t len, cap;
};

struct bench_row {
	const char *label;
	/* Its sides are the columns that have a good run; there may be none. */
	struct comparison comparison;
	VEC(size_t) failed; /* by column: its runs, if none is good */
};

struct bench_table {
	const struct query *query;
	const struct strings *thresholds;
	const char *name;	   /* of the recording */
	struct run_summaries runs; /* the caller's part ends here; the rows take these over */

	struct query row_query;
	struct bench_labels row_labels, columns;
	VEC(struct bench_row) rows;
	struct strings keys; /* of the fields that head it, which each get a table */
	struct failures failures;
	struct notes notes;
};

/* An error is one of usage. */
int bench_table_make(struct bench_table *table, struct error *err);
void bench_table_free(struct bench_table *table);

/* Gives SIZE_MAX if the column has no good run in the row. */
size_t bench_row_side(const struct bench_row *row, size_t column);

/* False if it lacks the first column, so that its changes are not from that. */
static inline bool bench_row_has_base(const struct bench_row *row)
{
	return bench_row_side(row, 0) == 0;
}

#endif
