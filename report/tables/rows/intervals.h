/*
 * A row for each interval. Its parts are the levels.
 *
 * Keeping a mark for each would take the ledger's size for every sample. So the values that the
 * query needs are worked out as each interval ends, and kept in a spool.
 */
#ifndef ROWS_INTERVALS_H
#define ROWS_INTERVALS_H

#include "lib/spool.h"
#include "report/tables/table.h"

extern const struct table_kind interval_table;

/* A zeroed one is empty. */
struct intervals {
	struct column_list total_columns, level_columns; /* those that are stored */
	struct spool spool;
	struct buf record;
};

/* The view's window is the interval. */
void intervals_add(struct intervals *intervals, const struct view *view);
void intervals_free(struct intervals *intervals);

#endif
