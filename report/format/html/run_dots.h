/* The runs behind a row of a comparison, each as a dot. */
#ifndef REPORT_FORMAT_HTML_RUN_DOTS_H
#define REPORT_FORMAT_HTML_RUN_DOTS_H

#include "report/format/printer.h"
#include "report/tables/document.h"

void print_dots_cell(struct printer *printer, const struct block_item *row);
void print_dots_key(struct printer *printer, const struct strings *sides);

#endif
