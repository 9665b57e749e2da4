/* The domain tree as boxes, shaded by their waiting. */
#ifndef REPORT_FORMAT_HTML_TREE_CHART_H
#define REPORT_FORMAT_HTML_TREE_CHART_H

#include "report/format/printer.h"
#include "report/tables/view.h"

void print_tree_chart(struct printer *printer, const struct view *view);

#endif
