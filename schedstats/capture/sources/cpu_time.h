/* Reads the cpu lines of /proc/stat. */
#ifndef CAPTURE_SOURCES_CPU_TIME_H
#define CAPTURE_SOURCES_CPU_TIME_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler cpu_time_sampler;

#endif
