/*
 * Reads scores from the command's output. A helper process passes that output on as it comes, so
 * the command never waits for a sample, and keeps its output if the recorder is killed. Where ours
 * is a terminal, the command gets one too.
 */
#ifndef CAPTURE_SCORER_H
#define CAPTURE_SCORER_H

#include <sys/types.h>

#include "parse/arguments/score_pattern.h"
#include "parse/run.h"
#include "schedstats/capture/workload.h"

/* A zeroed one has no scores, and leaves the command's streams alone. */
struct scorer {
	VEC(struct score_pattern) patterns;
	pid_t relay;
	int control;
	int streams[NR_STREAMS]; /* for the command */
};

int scorer_add(struct scorer *scorer, const char *definition, struct error *err);
/* `streams` are where the output is to go. It replaces them with what the command is to get. */
int scorer_start(struct scorer *scorer, int *streams, struct error *err);
/* Appends the scores, none of them found. */
void scorer_list(const struct scorer *scorer, struct scores *scores);
/*
 * Once the command has ended: sets the listed scores, and starts afresh. The error says why one is
 * missing. It gives up when `signals` has one.
 */
int scorer_take(struct scorer *scorer, struct scores *scores, int signals, struct error *err);
void scorer_close(struct scorer *scorer);

#endif
