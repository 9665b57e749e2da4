/* Reads the machine, and writes what it read as the text of a recording. */
#ifndef CAPTURE_SAMPLER_H
#define CAPTURE_SAMPLER_H

#include "schedstats/capture/pmu/counters.h"
#include "schedstats/capture/rebuild_watch.h"
#include "schedstats/capture/sources/threads.h"

struct sampler {
	const struct sysroot *root;
	struct counters *counters; /* these two are optional, and the caller's */
	struct threads *threads;

	struct polled_file schedstat, stat, sysctl, sched_ext;
	struct rebuild_watch watch;
	struct span_table spans;
	struct sample sample;  /* the latest, less its snapshot */
	struct snapshot shape; /* parsed when it last changed; empty if we cannot parse it */
	uint64_t shape_hash;
	struct cpuset online;
	struct buf data;
};

/* Fails if there is no /proc/schedstat to read. Close the sampler either way. */
int sampler_open(struct sampler *sampler, const struct sysroot *root, struct error *err);
/* The next sample is a run's first, and carries the topology. */
void sampler_restart(struct sampler *sampler);
/* Appends a sample. `thorough`: read every thread, however long it takes. */
int sampler_take(struct sampler *sampler, struct buf *out, bool exhaustive, struct error *err);
void sampler_close(struct sampler *sampler);

#endif
