/* The raw counters of the latest snapshot, as labelled series. */
#ifndef REPORT_SOURCES_SCHEDSTAT_SERIES_H
#define REPORT_SOURCES_SCHEDSTAT_SERIES_H

#include "report/sources/schedstat/book.h"

void schedstat_list_series(const struct selection *selection, struct series_sink *sink);

#endif
