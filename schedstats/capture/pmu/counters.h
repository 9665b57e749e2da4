/* The open counters of some events, on every CPU, kept open across hotplug. */
#ifndef PMU_COUNTERS_H
#define PMU_COUNTERS_H

#include "schedstats/capture/pmu/events.h"
#include "schedstats/capture/pmu/perf_calls.h"

struct counters {
	struct events *events;
	const struct perf_calls *calls;
	VEC(struct event_group) groups;
	VEC(uint64_t) words;
};

/* Opens what it can, and sets `why_uncounted` for each event that it cannot. */
void counters_open(struct counters *counters, struct events *events, const struct cpuset *online,
		   const struct perf_calls *calls);
/* Appends a line for each counter. Those of `bounced` CPUs have stopped, and are reopened. */
void counters_read(struct counters *counters, const struct cpuset *online,
		   const struct cpuset *bounced, struct buf *out);
void counters_close(struct counters *counters);

#endif
