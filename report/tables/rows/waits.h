/* A row for each of a trace's worst waits, the longest first. Its parts are the tasks that ran
 * instead. */
#ifndef REPORT_TABLES_ROWS_WAITS_H
#define REPORT_TABLES_ROWS_WAITS_H

#include "report/sources/trace/trace.h"
#include "report/tables/table.h"

extern const struct table_kind wait_table;

/* "a/12 waited 3 ms on CPU 2 at 1.2 s, behind b/34 (2.9 ms)", and which CPU was idle. The names are
 * as recorded. */
void put_long_wait(struct buf *out, const struct view *view, const struct long_wait *wait);
const struct long_wait *row_wait(const struct row *row);

#endif
