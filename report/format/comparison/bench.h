/* The document of `bench`, which points into the table. */
#ifndef REPORT_FORMAT_COMPARISON_BENCH_H
#define REPORT_FORMAT_COMPARISON_BENCH_H

#include "report/compare/bench_table.h"
#include "report/tables/document.h"

void document_of_bench(struct document *document, const struct bench_table *table);

#endif
