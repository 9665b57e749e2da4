/* Where and when CPUs were busy and tasks waited, as SVG. */
#ifndef REPORT_FORMAT_HTML_LOAD_CHARTS_H
#define REPORT_FORMAT_HTML_LOAD_CHARTS_H

#include "report/accounting/timeline.h"
#include "report/format/printer.h"
#include "report/tables/view.h"

void print_tree_chart(struct printer *printer, const struct view *view);
/* The timeline must have two segments or more. */
void print_heat_maps(struct printer *printer, const struct view *view,
		     const struct timeline *timeline);

#endif
