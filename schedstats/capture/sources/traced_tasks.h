/* With --trace, the lines of tasks come from the tracer's records, and /proc is not scanned. */
#ifndef CAPTURE_SOURCES_TRACED_TASKS_H
#define CAPTURE_SOURCES_TRACED_TASKS_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler traced_tasks_sampler;

#endif
