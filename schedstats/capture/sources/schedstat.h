/* Reads /proc/schedstat with the clocks, and holds kernel.sched_schedstats on. */
#ifndef CAPTURE_SOURCES_SCHEDSTAT_H
#define CAPTURE_SOURCES_SCHEDSTAT_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler schedstat_sampler;

#endif
