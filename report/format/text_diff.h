/* A comparison as text. */
#ifndef FORMAT_TEXT_DIFF_H
#define FORMAT_TEXT_DIFF_H

#include "report/compare/comparison.h"
#include "report/format/printer.h"

void print_diff_text(struct printer *printer, const struct comparison *comparison);

#endif
