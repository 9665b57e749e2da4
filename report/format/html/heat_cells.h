/* The cells of the two heat maps, and who ran and waited in those that matter. */
#ifndef REPORT_FORMAT_HTML_HEAT_CELLS_H
#define REPORT_FORMAT_HTML_HEAT_CELLS_H

#include "report/format/html/scales.h"
#include "report/tables/peaks.h"

struct heat_cell {
	struct peak peak;
	uint32_t cpu;	 /* that it is of, if its row has several */
	uint32_t detail; /* its number among the details, from 1; 0 if it has none */
};

struct heat_cells {
	const struct view *view;
	const struct peaks *peaks;
	const struct scale *scales[NR_PEAK_KINDS];
	size_t rows, columns;
	struct heat_cell *at[NR_PEAK_KINDS]; /* by row, and then by column */
	VEC(struct buf) details;	     /* as HTML */
	bool has_waiting; /* enough to shade a cell; the first detail is then of the worst */
};

/* Fills in the details of the worst cells, as far as the page has room. */
void heat_cells_describe(struct heat_cells *cells);
void heat_cells_free(struct heat_cells *cells);
/* With its mark. */
struct cell_text heat_value_text(const struct heat_cells *cells, const struct peak *peak,
				 enum peak_kind kind);
/* True for a run so long that a time of day says too little. */
bool needs_dates(const struct view *view);
/* "3.50 s to 4.00 s (11:56:30.749 UTC)" */
void put_stretch(struct buf *out, const struct view *view, const struct moment *start,
		 const struct moment *end);

#endif
