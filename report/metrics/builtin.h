/* Metrics that are formulas over the counters of /proc/schedstat. */
#ifndef METRICS_BUILTIN_H
#define METRICS_BUILTIN_H

#include "report/sources/source.h"

void builtin_list_columns(const struct account *account, struct column_sink *sink);

#endif
