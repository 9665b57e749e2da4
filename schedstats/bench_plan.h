/* The combinations of --set and --param that `bench` runs. */
#ifndef SCHEDSTATS_BENCH_PLAN_H
#define SCHEDSTATS_BENCH_PLAN_H

#include "schedstats/capture/tunables.h"
#include "schedstats/options.h"

#define NOT_A_TUNABLE (-1)

struct variable {
	char *name;
	struct names values;
	int tunable; /* its index, or NOT_A_TUNABLE */
};

/* The columns of the table, or its rows: every combination of its variables' values. */
struct axis {
	VEC(struct variable) variables;
	uint32_t len;
};

struct bench_plan {
	struct axis columns, rows;
	bool has_plain_values; /* none has a blank */
};

struct combination {
	uint32_t row, column;
};

/* An error is one of usage. Free the plan either way. */
int bench_plan_make(struct bench_plan *plan, const struct options *options,
		    struct tunables *tunables, struct error *err);
void bench_plan_free(struct bench_plan *plan);

const char *axis_value(const struct axis *axis, uint32_t place, const struct variable *variable);
/* "A=1 B=2", which the caller frees. */
char *axis_label(const struct axis *axis, uint32_t place);
/* The text with each {NAME} replaced, which the caller frees. Other braces stay. */
char *bench_plan_fill(const struct bench_plan *plan, struct combination combination,
		      const char *text, bool for_shell);

#endif
