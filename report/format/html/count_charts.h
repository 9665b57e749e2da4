/* The balancer's outcomes, and a trace's waits and migrations, as SVG. Each prints nothing if it
 * has no counts. */
#ifndef REPORT_FORMAT_HTML_COUNT_CHARTS_H
#define REPORT_FORMAT_HTML_COUNT_CHARTS_H

#include "report/format/printer.h"
#include "report/tables/view.h"

void print_outcome_chart(struct printer *printer, const struct view *view);
void print_wait_histogram(struct printer *printer, const struct view *view);
void print_move_matrix(struct printer *printer, const struct view *view);

#endif
