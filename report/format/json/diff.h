/* A comparison as JSON. */
#ifndef REPORT_FORMAT_JSON_DIFF_H
#define REPORT_FORMAT_JSON_DIFF_H

#include "report/compare/bench_table.h"
#include "report/format/printer.h"

void print_diff_json(struct printer *printer, const struct comparison *comparison);
void print_bench_json(struct printer *printer, const struct bench_table *table);

#endif
