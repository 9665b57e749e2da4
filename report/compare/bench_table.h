/* The runs of `bench`, as a comparison of its columns for each of its rows. */
#ifndef REPORT_COMPARE_BENCH_TABLE_H
#define REPORT_COMPARE_BENCH_TABLE_H

#include "report/compare/bench_layout.h"

struct bench_row {
	const struct bench_label *label;
	/* Its sides are the columns that have a good run; there may be none. */
	struct comparison comparison;
	VEC(bool) failed; /* by column: it has runs, and none is good */
};

struct bench_table {
	const struct query *query;
	const struct strings *thresholds;
	struct compared_sides inputs; /* the rows take their runs over */
	bool pools;		      /* each input, as --vs asks */
	bool shows_counters;	      /* of each row; the caller's part ends here */

	struct query row_query;
	struct bench_layout layout;
	struct strings scores; /* of the good runs, if there are several commands */
	VEC(struct bench_row) rows;
	struct strings keys; /* of the fields that head it, which each get a table */
	struct compared_settings
		settings; /* by column: those that differ, though no label says so */
	struct failures failures;
	struct notes notes;
};

void bench_table_free(struct bench_table *table);

/* As it was typed; where the columns differ in it, the first's. NULL if no run says. */
const char *bench_row_command(const struct bench_table *table, const struct bench_row *row);
/* Gives SIZE_MAX if the column has no good run in the row. */
size_t bench_row_side(const struct bench_row *row, size_t column);

/* False if it lacks the first column, so that its changes are not from that. */
static inline bool bench_row_has_base(const struct bench_row *row)
{
	return bench_row_side(row, 0) == 0;
}

#endif
