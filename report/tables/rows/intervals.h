/* A run's intervals, each reduced to the values that a table over time can show. */
#ifndef ROWS_INTERVALS_H
#define ROWS_INTERVALS_H

#include "report/tables/view.h"

struct frozen_row {
	struct value *values;
	bool complete;
};

struct frozen_interval {
	struct moment start, end;
	struct frozen_row total; /* complete in its CPU counters */
	bool domains_complete;
	VEC(struct frozen_row) levels; /* by id; only for JSON */
};

struct intervals {
	struct frozen_interval *at;
	size_t len, cap;
};

/* The view's window is the interval. */
void intervals_add(struct intervals *intervals, const struct view *view);
void intervals_free(struct intervals *intervals);

#endif
