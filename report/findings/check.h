/* Checks a run step by step, so that each finding has the stretches of time in which it held. */
#ifndef REPORT_FINDINGS_CHECK_H
#define REPORT_FINDINGS_CHECK_H

#include "report/findings/waiters.h"

/* Under half a second, so that with -I 500 a sample that is a little early still ends a step. */
#define STEP_SECONDS 0.45

/* Of a rule that is checked against counters. */
struct observation {
	struct finding worst; /* of the step with the most at stake; empty if there is no step */
	struct episodes episodes;
};

/* A zeroed one is ready for a run's first step. */
struct checks {
	struct cells step_start; /* the caller's; empty before the first step */
	struct all_waiters waiters;
	VEC(struct observation) observations; /* by rule */
};

/* True once enough of the run has passed since `step_start`. */
bool checks_step_due(const struct checks *checks, const struct account *account);
/* The view's window is the step. */
void checks_step(struct checks *checks, const struct view *view);
/* Appends the findings of a whole run, ranked. If it had no steps, it is one. */
void checks_gather(struct findings *findings, const struct checks *checks, const struct view *view);
void checks_free(struct checks *checks);

/* The same for a window by itself. `is_step` is as in struct rule_input. */
void check_window(struct findings *findings, const struct view *view, bool is_step);
/* False if the window is too short for any finding, or is the time since boot. */
bool can_check_window(const struct view *view);

#endif
