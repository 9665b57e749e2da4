/* One line on standard error that says how far a recording has got. */
#ifndef SCHEDSTATS_PROGRESS_H
#define SCHEDSTATS_PROGRESS_H

#include "schedstats/capture/recorder.h"
#include "schedstats/options.h"

bool progress_is_wanted(const struct options *options);
/* For a recording without a command. */
void progress_show_time(const struct recorder *recorder);

struct run_counts {
	uint64_t warmups, runs, done; /* the last is of both */
	uint64_t start_ns;
};

/* Draw it between runs only, so that it never disturbs one. `label` is of the run that is next. */
void progress_show_bar(const struct run_counts *counts, const char *label);
/* Call before printing anything else. */
void progress_clear(void);

#endif
