/* Records runs: a workload, or a stretch of time, sampled on a schedule into a file. */
#ifndef CAPTURE_RECORDER_H
#define CAPTURE_RECORDER_H

#include "parse/frames.h"
#include "schedstats/capture/machine.h"
#include "schedstats/capture/outfile.h"
#include "schedstats/capture/scorer.h"

struct recorder {
	struct machine *machine;
	struct outfile *file;
	int copy;    /* a file that gets every frame too, or -1 */
	int signals; /* from signals_catch() */
	struct inheritance inheritance;
	struct scorer scorer;

	char *const *command; /* NULL-terminated; NULL for none */
	uint64_t duration_ns; /* 0: none */
	enum clock_kind clock;
	struct bench_cell cell;
	/* Optional; called about once a second, and at once when writing fails. */
	void (*progress)(const struct recorder *recorder);
	void (*failure)(const struct error *err);

	uint64_t samples, elapsed_ns; /* of the present run */
	int interrupted;	      /* the signal that has asked us to stop, or 0 */
	struct outcome outcome;	      /* of the latest run */
	bool lacks_score;	      /* it does, */
	struct error why_no_score;    /* for this reason */

	struct frame_writer frames;
	struct buf text;
};

/*
 * Records one run. If it fails after the workload has started, it calls `failure` and still
 * waits for the workload. If the command cannot be run, the outcome has a shell's status for it.
 */
int recorder_run(struct recorder *recorder, struct error *err);
/* Runs the command once, and records nothing. */
int recorder_warm_up(struct recorder *recorder, struct error *err);
void recorder_free(struct recorder *recorder);

#endif
