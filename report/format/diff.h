/* A comparison of runs, in each of its forms. */
#ifndef FORMAT_DIFF_H
#define FORMAT_DIFF_H

#include "report/compare/compare.h"
#include "report/format/printer.h"

void print_diff_text(struct printer *printer, const struct comparison *comparison);
void print_diff_json(struct printer *printer, const struct comparison *comparison);
void print_diff_csv(struct printer *printer, const struct comparison *comparison);

#endif
