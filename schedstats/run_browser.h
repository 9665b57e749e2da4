/* What `browse` and `top` share. */
#ifndef SCHEDSTATS_RUN_BROWSER_H
#define SCHEDSTATS_RUN_BROWSER_H

#include "schedstats/capture/machine.h"
#include "schedstats/options.h"
#include "tui/tui.h"

/* Gives the options with another workload. The caller frees its `cgroup`, which is a copy. */
struct options options_for_workload(const struct options *options,
				    const struct thread_query *workload);

/*
 * Fills in the rest of the setup, and runs it. Closes the machine, if any, before a signal ends us.
 */
int run_browser(const struct options *options, struct tui_setup *setup, struct machine *machine);

#endif
