/* The series of `record --prometheus`. No name is also one of `export --format prometheus`. */
#ifndef FORMAT_EXPORT_SERVICE_SERIES_H
#define FORMAT_EXPORT_SERVICE_SERIES_H

#include "report/services.h"

void service_series_list(const struct service_totals *totals, struct series_sink *sink);

#endif
