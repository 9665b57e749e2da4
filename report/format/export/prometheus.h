/* The raw cumulative counters of a run's last sample, in Prometheus's text format. */
#ifndef REPORT_FORMAT_EXPORT_PROMETHEUS_H
#define REPORT_FORMAT_EXPORT_PROMETHEUS_H

#include "report/format/printer.h"
#include "report/services.h"
#include "report/tables/view.h"

void print_prometheus(struct printer *printer, const struct view *view);
void print_service_totals(struct printer *printer, const struct service_totals *totals);

#endif
