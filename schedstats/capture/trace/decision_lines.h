/* Writes what the probes of --decisions have counted since the last sample. */
#ifndef CAPTURE_TRACE_DECISION_LINES_H
#define CAPTURE_TRACE_DECISION_LINES_H

#include "schedstats/capture/trace/tracer.h"

/* Each CPU's counts at the last sample. A zeroed one is empty. */
struct last_decisions {
	struct last_cpu_decisions *at;
	size_t len, cap;
};

/* Gives the refusals whose names did not fit in a sample. */
uint64_t put_decisions(struct last_decisions *last, struct tracer *tracer, struct buf *out);
void put_tunables_now(const struct sysroot *root, struct buf *out);
/* Tells the programs which of these CPUs share a last-level cache. */
void share_caches(struct tracer *tracer, const struct sysroot *root, const struct cpuset *online);
/* Adds a note for the probes that were wanted, and are not attached. */
void note_missing_probes(const struct tracer *tracer, struct notes *notes);

#endif
