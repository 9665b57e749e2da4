/* Waiting and busy time, by CPU and time. */
#ifndef REPORT_FORMAT_HTML_HEAT_MAPS_H
#define REPORT_FORMAT_HTML_HEAT_MAPS_H

#include "report/format/printer.h"
#include "report/tables/peaks.h"

/* A whole section; or nothing, if the run has fewer than two intervals. */
void print_heat_maps(struct printer *printer, const struct view *view, const struct peaks *peaks);

#endif
