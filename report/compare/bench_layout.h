/* Which row and column of the table each run of `bench` belongs to. */
#ifndef REPORT_COMPARE_BENCH_LAYOUT_H
#define REPORT_COMPARE_BENCH_LAYOUT_H

#include "report/compare/comparison.h"

struct bench_label {
	char *text;
	/*
	 * What orders them. A row has its command, its batch, and its places in --param and --set.
	 * A column has its input, its variant, its batch, and its place in --set.
	 */
	size_t ranks[4];
	size_t id; /* they are numbered as they come in the inputs */
};

struct bench_labels {
	struct bench_label *at;
	size_t len, cap;
};

/* `row` and `column` are the `id` of its labels. */
struct placed_run {
	struct run_summary *run;
	size_t row, column;
};

struct bench_layout {
	struct bench_labels rows, columns;
	VEC(struct placed_run) runs;
	/* If an input has several, each has its own rows, which are numbered [1], [2] and so on.
	 * Else this is empty. */
	VEC(char *) commands;
	struct map batches;	   /* numbers each `bench` that made runs, as they come */
	bool has_settings_in_rows; /* so that each input is one column */
	size_t other_runs;	   /* that `bench` did not make */
};

/* True if the inputs are best shown as the table of `bench`, and not as a diff. */
bool inputs_suit_bench_table(const struct compared_sides *inputs);
/* With `pools`, each input is one column, whatever its runs differ in. Free it either way. */
int bench_layout_make(struct bench_layout *layout, struct compared_sides *inputs, bool pools,
		      struct error *err);
void bench_layout_free(struct bench_layout *layout);

#endif
