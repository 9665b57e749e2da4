/* How a source is read from the live machine. */
#ifndef CAPTURE_SOURCES_SOURCE_H
#define CAPTURE_SOURCES_SOURCE_H

#include "parse/snapshot.h"
#include "parse/sources/source.h"
#include "schedstats/capture/sysroot.h"

/* What the user asked to have sampled. */
struct capture_request {
	const char *sysroot; /* NULL for this machine */
	const char *const *event_lists;
	size_t nr_event_lists;
	bool threads;
	uint32_t pid; /* from -p, or 0 */
	uint64_t interval_ns;
};

/* What the sources share while a sample is taken. */
struct sampling {
	struct sysroot root;
	struct capture_request request;
	uint32_t workload_pid; /* -p's process, or else the command; 0 until that has started */
	bool first;	       /* of a run */
	bool exhaustive;       /* read everything, however long it takes */
	struct sample sample;  /* for the keys of the "sample" line */

	/* The schedstat source is read first, and sets these for the rest. */
	struct cpuset online;
	const struct snapshot *new_hierarchy; /* NULL unless this sample's is new */
};

/* Each function gets the source's own state, which starts zeroed. Only `read` is required. */
struct source_sampler {
	const struct source_parser *parser; /* gives its name in the recording */
	size_t state_size;

	/* Checks the request. A failure is the user's mistake. */
	int (*check)(void *state, const struct sampling *sampling, struct error *err);
	/* Must leave the machine as it is. */
	int (*open)(void *state, struct sampling *sampling, struct error *err);
	/* Switches on what it counts. A failure is only a warning. */
	int (*start)(void *state, const struct sampling *sampling, struct error *warning);
	/* Adds to a run's header. */
	void (*describe)(const void *state, const struct sampling *sampling, struct run_info *info);
	/* Appends its data for this sample, if it has any. */
	int (*read)(void *state, struct sampling *sampling, struct buf *data, struct error *err);
	/* Undoes whichever of the others have run. */
	void (*close)(void *state);
};

#endif
