/* Reads the scores from the command's output, once each run has ended. */
#ifndef CAPTURE_SCORER_H
#define CAPTURE_SCORER_H

#include "parse/score/reading.h"
#include "schedstats/capture/relay.h"

/* A zeroed one has no scores, and leaves the command's streams alone. */
struct scorer {
	VEC(struct score_rule) rules;
	struct score_unit units[MAX_SCORES]; /* as the first run that had each gave it */
	/* Each run has its own, so that a child that one leaves cannot write into the next. */
	struct relay relay;
};

int scorer_add(struct scorer *scorer, const char *definition, struct error *err);
/* Appends the scores, none of them found. */
void scorer_list(const struct scorer *scorer, struct scores *scores);

/* `streams` are where the output is to go. It replaces them with what the command is to get. */
int scorer_begin_run(struct scorer *scorer, int *streams, struct error *err);
/*
 * Once `command` has ended: sets the listed scores. The error says why one is missing. It gives up
 * when `signals` has one.
 */
int scorer_take(struct scorer *scorer, char *const *command, struct scores *scores, int signals,
		struct error *err);
/* Call it even if beginning fails. */
void scorer_end_run(struct scorer *scorer);
void scorer_free(struct scorer *scorer);

#endif
