/* Gives the kernel the values of --set for one column after another, and reads them back. */
#ifndef SCHEDSTATS_BENCH_SETTINGS_H
#define SCHEDSTATS_BENCH_SETTINGS_H

#include "schedstats/bench_plan.h"

struct bench_settings {
	const struct axis *columns;
	struct tunables tunables;
	uint32_t column;   /* of the present run */
	struct error lost; /* its text is set if that run ended with another value */
};

/* Holds the tunables, and tries every value. It prints any error, and gives an exit status. */
int bench_settings_try(struct bench_settings *settings, const struct options *options);
int bench_settings_write(struct bench_settings *settings, uint32_t column, struct error *err);
/* After a run. `context` is the settings, and `notes` is NULL if the run is not recorded. */
void bench_settings_check(void *context, struct notes *notes);

#endif
