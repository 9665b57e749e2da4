/* The live machine, set up for sampling. `record`, `top`, `topology` and `export` all start here.
 */
#ifndef CAPTURE_MACHINE_H
#define CAPTURE_MACHINE_H

#include "schedstats/capture/sampler.h"
#include "schedstats/capture/sysctl.h"

/* Its parts point at each other, so it must stay where it was opened. */
struct machine {
	struct sysroot root;
	struct events events;
	struct counters counters;
	struct sampler sampler;
	struct sysctl_hold hold;
	bool bad_events; /* machine_open() failed for them, which is the user's mistake */
};

/* Changes nothing yet. Close it even if this fails. */
int machine_open(struct machine *machine, const char *sysroot, const char *const *event_lists,
		 size_t count, struct error *err);
/* Switches schedstats on and opens the events. A failure is a warning: sampling still works. */
int machine_start(struct machine *machine, struct error *warning);
/* Fills in what a run's header says of the machine and its events. */
void machine_describe(const struct machine *machine, struct run_info *info);
/* Puts the machine back as it was. Safe to repeat. */
void machine_close(struct machine *machine);

#endif
