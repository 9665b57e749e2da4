/* What the user's -e means on this machine. */
#ifndef PMU_EVENTS_H
#define PMU_EVENTS_H

#include "schedstats/capture/pmu/event_names.h"
#include "schedstats/capture/pmu/perf_calls.h"

struct event {
	const struct event_spec *spec;
	struct event_info info;
	struct buf modifiers;		/* the spec's, and those within a name of libpfm4's */
	VEC(struct encoding) encodings; /* one per kind of core, or per bus PMU instance */
	char *why_uncounted;		/* why this machine or user cannot count it, or NULL */
};

struct events {
	struct event_specs specs;
	struct pmus pmus;
	VEC(struct event) all;
};

/*
 * Fails for an event that is misspelt. One that cannot be counted here only has `why_uncounted`
 * set.
 */
int events_resolve(struct events *events, const struct sysroot *root, const char *const *lists,
		   size_t count, struct error *err);
void events_free(struct events *events);

/*
 * Every event that the machine has. Generic ones are tried through `calls`, unless that is NULL.
 * Returns false if some are listed untried, for want of permission.
 */
bool events_each_available(const struct pmus *pmus, const struct perf_calls *calls,
			   event_name_fn *visit, void *context);

#endif
