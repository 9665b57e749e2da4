/* Records runs: a workload, or a stretch of time, sampled on a schedule into a file. */
#ifndef CAPTURE_RECORDER_H
#define CAPTURE_RECORDER_H

#include "schedstats/capture/run_writer.h"
#include "schedstats/capture/scorer.h"

/* Sees each sample as it is written. */
struct watcher {
	/* Gives 1 to have the run end soon. It may add notes for the recording. */
	int (*take_sample)(struct watcher *watcher, const struct run_writer *writer, bool is_last,
			   struct notes *notes, struct error *err);
};

struct recorder {
	struct run_writer writer;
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
	VEC(struct watcher *) watchers;
	/* Optional; called when a recorded run has ended. It may add notes for the recording. */
	void (*check_run)(void *context, struct notes *notes);
	void *context;

	uint64_t elapsed_ns;	   /* of the present run */
	int interrupted;	   /* the signal that has asked us to stop, or 0 */
	struct outcome outcome;	   /* of the latest run */
	bool lacks_score;	   /* it does, */
	struct error why_no_score; /* for this reason */
};

/*
 * Records one run. If it fails after the workload has started, it calls `failure` and still
 * waits for the workload. If the command cannot be run, the outcome has a shell's status for it.
 */
int recorder_run(struct recorder *recorder, struct error *err);
/* Runs the command once, and records nothing. */
int recorder_warm_up(struct recorder *recorder, struct error *err);
/* The same, and it looks for no scores. */
int recorder_set_up(struct recorder *recorder, struct error *err);
void recorder_free(struct recorder *recorder);

#endif
