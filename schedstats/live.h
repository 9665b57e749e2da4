/* What `record` and `top` share: the machine, opened as the options ask. */
#ifndef SCHEDSTATS_LIVE_H
#define SCHEDSTATS_LIVE_H

#include "schedstats/capture/machine.h"
#include "schedstats/options.h"

static inline enum schedstat_use schedstat_use_of(const struct options *options)
{
	return options->without_schedstat ? SCHEDSTAT_UNUSED : SCHEDSTAT_IF_PRESENT;
}

/*
 * Also fails, with `bad_request` set, if an event has a field's name or a --metric is wrong:
 * that is better known before a long run than after it. Close the machine either way.
 */
int live_open(struct machine *machine, const struct options *options, struct error *err);

#endif
