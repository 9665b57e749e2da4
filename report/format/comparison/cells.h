/* What the grids of `diff` and `bench` share: their cells, and the legend to them. */
#ifndef REPORT_FORMAT_COMPARISON_CELLS_H
#define REPORT_FORMAT_COMPARISON_CELLS_H

#include "report/compare/comparison.h"
#include "report/tables/document.h"

void grid_add_median(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side, bool ascii);
/* With `is_repeated`, each of these adds a second cell, for the interval and the mark. */
void grid_add_change_heads(struct grid *grid, const char *title, bool is_repeated);
void grid_add_change(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side, bool is_repeated);
/* `row` is NULL for one that shows no values. */
void block_end_row(struct block *block, const struct comparison *comparison,
		   const struct compared_row *row);
void document_add_legend(struct document *document, bool is_repeated, bool is_tested,
			 const char *more);
/* "; the first is of host db1 from 2026-01-31 14:03:07 UTC", with its file unless the label is
 * that. */
void put_origin(struct buf *out, const struct run_summary *first, const char *label);

#endif
