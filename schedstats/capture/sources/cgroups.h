/* The usage, throttling, pressure and settings of every cgroup. */
#ifndef CAPTURE_SOURCES_CGROUPS_H
#define CAPTURE_SOURCES_CGROUPS_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler cgroups_sampler;

#endif
