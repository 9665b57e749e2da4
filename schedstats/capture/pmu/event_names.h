/* The names of events that are not spelt out as "pmu/terms/": generic, tracepoint and libpfm's. */
#ifndef PMU_EVENT_NAMES_H
#define PMU_EVENT_NAMES_H

#include "schedstats/capture/pmu/pmu.h"

typedef void event_name_fn(void *context, const char *name, const char *kind);

/* Hardware, cache and software events, and raw codes such as r1a8. */
bool generic_encode(const char *name, struct encoding *encoding);
void generic_each(bool with_hardware, event_name_fn *visit, void *context);

/* Gives 1, or 0 for no such tracepoint, or -1 and the remedy if tracefs cannot be read. */
int tracepoint_encode(const struct sysroot *root, const char *name, struct encoding *encoding,
		      struct error *err);
void tracepoint_each(const struct sysroot *root, event_name_fn *visit, void *context);

/* Model-specific names, from libpfm4. Without it, there are none. */
bool model_encode(const char *name, struct encoding *encoding);
void model_each(event_name_fn *visit, void *context);
void model_release(void);

#endif
