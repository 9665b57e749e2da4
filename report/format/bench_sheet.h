/* The sheet of `bench`. */
#ifndef REPORT_FORMAT_BENCH_SHEET_H
#define REPORT_FORMAT_BENCH_SHEET_H

#include "report/compare/bench_table.h"
#include "report/format/sheet.h"

void sheet_of_bench(struct sheet *sheet, const struct bench_table *table);

#endif
