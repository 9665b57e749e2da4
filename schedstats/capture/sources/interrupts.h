/* /proc/interrupts and /proc/softirqs. */
#ifndef CAPTURE_SOURCES_INTERRUPTS_H
#define CAPTURE_SOURCES_INTERRUPTS_H

#include "schedstats/capture/sources/source.h"

extern const struct source_sampler interrupts_sampler;

#endif
