/* Pairs the rows of one run's table with the same domains, levels or CPUs in an earlier run. */
#ifndef COMPARE_PAIRING_H
#define COMPARE_PAIRING_H

#include "report/compare/comparison.h"
#include "report/tables/table.h"

struct pairing {
	VEC(const struct row *) base_by_id; /* NULL where the base has no such row */
	size_t own_rows;		    /* rows with an id from here up are the base's alone */
};

/* Both tables must be as they were built. Rows that only `base` has are appended to `table`. */
void pairing_make(struct pairing *pairing, struct table *table, const struct view *view,
		  const struct table *base, const struct view *base_view);

/* The same, but it appends nothing. */
void pairing_match(struct pairing *pairing, const struct table *table, const struct view *view,
		   const struct table *base, const struct view *base_view);

/* A column in both runs. */
struct paired_value {
	struct value base, value;
	struct change change;
	enum verdict verdict; /* VERDICT_NONE unless the runs were tested */
};

/* `base_column` is NULL if the base lacks it. */
struct paired_value pairing_value(const struct pairing *pairing, const struct row *row,
				  const struct column *column, const struct column *base_column);

#endif
