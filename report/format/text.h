/* The pieces that the text reports share. */
#ifndef FORMAT_TEXT_H
#define FORMAT_TEXT_H

#include "report/format/grid.h"
#include "report/format/value_text.h"
#include "report/report.h"

void print_heading(struct printer *printer, const struct view *view);
void print_finding(struct printer *printer, const struct finding *finding, const struct view *view);
/* Prints as many as fit in so many lines, and says how many are left. */
void print_notes(struct printer *printer, const struct notes *notes, size_t lines);
/* The same for the bus counters. Prints nothing if the run has none. */
void print_buses(struct printer *printer, const struct view *view, size_t lines);

void grid_add_value(struct grid *grid, const struct column *column, struct value value,
		    enum precision precision);

struct table_style {
	enum grouping by;
	bool ascii;
	bool narrow;	   /* for the default report */
	const bool *shown; /* by row, or NULL for all */
};

void grid_add_table(struct grid *grid, const struct view *view, const struct table *table,
		    const struct column_list *columns, const struct table_style *style);

#endif
