/* Runs the rules along a run, to find trouble too brief to show in its totals. */
#ifndef FINDINGS_BURSTS_H
#define FINDINGS_BURSTS_H

#include "report/findings/findings.h"

/* Consecutive steps in which one rule held. */
struct episode {
	struct finding worst; /* of the step with the most at stake; no rule if there is none */
	double stake_ns;
	struct moment start, end;
};

struct bursts {
	struct cells step_start;
	struct episode current[NR_RULES], best[NR_RULES];
};

/* Whether enough of the run has passed since `step_start` for the rules to judge. */
bool bursts_step_due(const struct bursts *bursts, const struct account *account);
/* The view's window is the step. */
void bursts_step(struct bursts *bursts, const struct view *view);
/* The findings of a whole run: those of its totals, and its bursts. */
void bursts_gather(struct findings *findings, const struct bursts *bursts, const struct view *view);
void bursts_free(struct bursts *bursts);

#endif
