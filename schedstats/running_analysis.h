/* An analysis of the samples as they are recorded. It goes through their text, as a report does. */
#ifndef SCHEDSTATS_RUNNING_ANALYSIS_H
#define SCHEDSTATS_RUNNING_ANALYSIS_H

#include "schedstats/capture/run_writer.h"
#include "schedstats/load.h"

/* Start with `loader.options` set. It points into itself, so it must stay where it is. */
struct running_analysis {
	struct loader loader;
	bool logs_each_thread; /* as in struct account */
	struct collector collector;
	struct decoder *decoder; /* NULL until it has begun */
};

/* Begins anew at the writer's latest sample, which must be the run's first or a checkpoint. */
int running_analysis_begin(struct running_analysis *running, const struct run_writer *writer,
			   struct error *err);
/* Adds the writer's latest sample. */
int running_analysis_add(struct running_analysis *running, const struct run_writer *writer,
			 struct error *err);
/* It can then begin again. */
void running_analysis_end(struct running_analysis *running);

#endif
