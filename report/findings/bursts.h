/* Checks the rules at each step of a run, to find trouble too brief to show in its totals. */
#ifndef FINDINGS_BURSTS_H
#define FINDINGS_BURSTS_H

#include "report/findings/finding.h"

/* Under half a second, so that with -I 500 a sample that is a little early still ends a step. */
#define BURST_STEP_SECONDS 0.45

/* Consecutive steps in which one rule held. */
struct burst {
	struct finding worst; /* of the step with the most at stake; empty if there is no step */
	double stake_ns, explained_ns;
	struct moment start, end;
};

struct rule_bursts {
	struct burst current, largest;
};

/* A zeroed one is ready for a run's first step. */
struct bursts {
	struct cells step_start;
	VEC(struct rule_bursts) by_rule;
};

/* True once enough of the run has passed since `step_start` for the rules to be checked. */
bool bursts_step_due(const struct bursts *bursts, const struct account *account);
/* The view's window is the step. */
void bursts_step(struct bursts *bursts, const struct view *view);
/* The findings of a whole run: those of its totals, and its bursts. */
void bursts_gather(struct findings *findings, const struct bursts *bursts, const struct view *view);
void bursts_free(struct bursts *bursts);

#endif
