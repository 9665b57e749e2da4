/* Metrics that are formulas over the counters of /proc/schedstat. */
#ifndef METRICS_BUILTIN_H
#define METRICS_BUILTIN_H

#include "report/sources/column_spec.h"

void builtin_list_columns(struct column_sink *sink);

#endif
