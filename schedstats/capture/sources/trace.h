/* With --trace: each CPU's waits, the worst of them, the migrations, and the time spent balancing.
 */
#ifndef CAPTURE_SOURCES_TRACE_H
#define CAPTURE_SOURCES_TRACE_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler trace_sampler;

#endif
