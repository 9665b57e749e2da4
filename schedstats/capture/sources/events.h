/* Counts the events of -e on every CPU. */
#ifndef CAPTURE_SOURCES_EVENTS_H
#define CAPTURE_SOURCES_EVENTS_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler events_sampler;

#endif
