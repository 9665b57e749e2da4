/* Makes the table of `bench`, once it has its inputs. */
#ifndef REPORT_COMPARE_BENCH_H
#define REPORT_COMPARE_BENCH_H

#include "report/compare/bench_table.h"

/* An error is one of usage. Between the two, the caller may change the text of the columns. */
int bench_table_lay_out(struct bench_table *table, struct error *err);
int bench_table_make(struct bench_table *table, struct error *err);

#endif
