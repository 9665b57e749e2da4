/* The counters of /proc/schedstat, for each CPU and each of its domains. */
#ifndef REPORT_SOURCES_SCHEDSTAT_H
#define REPORT_SOURCES_SCHEDSTAT_H

#include "report/sources/schedstat_state.h"

extern const struct source_analyser schedstat_analyser;

#endif
