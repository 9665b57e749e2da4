/* The machine's threads, or the workload's. */
#ifndef CAPTURE_SOURCES_THREADS_H
#define CAPTURE_SOURCES_THREADS_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler threads_sampler;

#endif
