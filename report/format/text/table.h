/* A document's tables as text. */
#ifndef REPORT_FORMAT_TEXT_TABLE_H
#define REPORT_FORMAT_TEXT_TABLE_H

#include "report/format/block_grid.h"

#define ANY_LINES SIZE_MAX

/*
 * Each starts with a blank line. With ANY_LINES it prints every row at any width. Otherwise it
 * keeps to the page's width and to so many lines, and says what it left out.
 */
void print_table(struct printer *printer, struct block *block, size_t lines);
void print_sideways_table(struct printer *printer, struct block *block, size_t lines);
/* A table with one row and that line takes this many. */
#define FEWEST_TABLE_LINES 4

void print_outline(struct printer *printer, const struct block *block);

#endif
