/* The raw cumulative counters of a run's last sample, in Prometheus's text format. */
#ifndef FORMAT_PROMETHEUS_H
#define FORMAT_PROMETHEUS_H

#include "report/format/printer.h"
#include "report/tables/view.h"

void print_prometheus(struct printer *printer, const struct view *view);

#endif
