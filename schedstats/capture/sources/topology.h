/* Reads the hardware's layout and the isolated CPUs, whenever the domains change. */
#ifndef CAPTURE_SOURCES_TOPOLOGY_H
#define CAPTURE_SOURCES_TOPOLOGY_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler topology_sampler;

#endif
