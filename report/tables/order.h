/* Which rows of a table come first, and which are left when it must be short. */
#ifndef TABLES_ORDER_H
#define TABLES_ORDER_H

#include "report/tables/table.h"

/* Orders siblings. Absent values go last; ties fall to the next key, then to the order built. */
void table_sort(struct table *table, const struct sort_keys *keys);
/* The same, by numbers of the caller's: `count` values for each row, in the present order. */
void table_sort_values(struct table *table, const struct value *values, const bool *descending,
		       size_t count);
/* Builds the table, and sorts it as the view asks. */
void table_build_sorted(struct table *table, const struct table_kind *kind,
			const struct view *view);

/*
 * Chooses at most `most` rows to show: the outer levels, and then those with the most waiting.
 * Gives a flag for each row, which the caller frees.
 */
bool *table_fold(const struct table *table, size_t most);

#endif
