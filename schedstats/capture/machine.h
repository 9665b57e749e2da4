/*
 * The live machine and its sources. `record`, `top`, `topology` and `export` all sample through it.
 */
#ifndef CAPTURE_MACHINE_H
#define CAPTURE_MACHINE_H

#include "parse/recording/checkpoint.h"
#include "schedstats/capture/process.h"
#include "schedstats/capture/sources/source.h"

struct open_source {
	const struct source_sampler *sampler;
	void *state;
	struct buf data;
};

/* The sources point into it, so it must stay where it was opened. */
struct machine {
	struct sampling sampling;
	VEC(struct open_source) sources;
	uint64_t run_id;
	struct checkpoint latest;
	bool keeps_latest;	   /* the caller sets this if it is to ask for checkpoints */
	struct process_id process; /* that of -p, or none */
	bool bad_request;	   /* machine_open() failed through the user's mistake */
};

/* Changes nothing yet. Close it even if this fails. */
int machine_open(struct machine *machine, const struct capture_request *request, struct error *err);
/* Switches schedstats on and opens the events. A failure is a warning: sampling still works. */
int machine_start(struct machine *machine, struct error *warning);
/* Fills in what a run's header says of the machine and its sources. */
void machine_describe(const struct machine *machine, struct run_info *info);
/* Makes the next sample the first of a run. */
void machine_begin_run(struct machine *machine);

enum sample_option {
	SAMPLE_LAST = 1 << 0, /* of its run; this and the first read everything */
	SAMPLE_CHECKPOINT = 1 << 1,
	SAMPLE_FOLLOWS_LOSS = 1 << 2, /* those before it were not written */
};

/* Appends a sample, as the text of a recording. */
int machine_sample(struct machine *machine, struct buf *out, unsigned options, struct error *err);
/* Puts the machine back as it was. Safe to repeat. */
void machine_close(struct machine *machine);

#endif
