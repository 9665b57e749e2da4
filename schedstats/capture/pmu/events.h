/* What the user's -e means on this machine. */
#ifndef PMU_EVENTS_H
#define PMU_EVENTS_H

#include "schedstats/capture/pmu/event_names.h"

struct event {
	const struct event_spec *spec;
	struct event_info info;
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

/* Every name that -e takes here. `all_generic`: the hardware names too, though there is no PMU. */
void events_each_name(const struct pmus *pmus, bool all_generic, event_name_fn *visit,
		      void *context);

#endif
