/* perf events, on each CPU or bus, scaled for the time that they had no counter. */
#ifndef REPORT_SOURCES_EVENTS_H
#define REPORT_SOURCES_EVENTS_H

#include "parse/sources/events.h"
#include "report/sources/source.h"

extern const struct source_analyser events_analyser;

/* Sets `cpus` to those on which bus events were opened. */
void events_bus_cpus(const struct account *account, struct cpuset *cpus);

#endif
