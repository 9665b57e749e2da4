/* Each rule is a file in rules/, and a row in rules.c. No rule depends on another. */
#ifndef REPORT_FINDINGS_RULE_H
#define REPORT_FINDINGS_RULE_H

#include <math.h>

#include "lib/human.h"
#include "report/findings/finding.h"
#include "report/findings/limits.h"
#include "report/findings/rule_input.h"

struct waiters;

/* What a run has, or will have. */
struct rule_data {
	bool trace, schedstat, threads, cgroups;
};

struct rule {
	const char *code, *summary;
	/* Says when it holds, with the numbers that decide it. */
	void (*explain)(struct buf *out);
	const char *false_alarms;
	struct rule_data needs;
	bool needs_waiting;  /* which any of those gives */
	bool is_of_balancer; /* so it is not checked under sched_ext */

	/* It has one of these. A rule about waiting puts into words what choose_rule() gave it. */
	void (*describe)(const struct rule_input *input, struct waiters *waiters,
			 struct finding *finding);
	/* An observation returns true if it filled in the finding. */
	bool (*check)(const struct rule_input *input, struct finding *finding);
	/* Optional: its remedy, which is for the tasks that are alive at the run's end. */
	void (*advise)(const struct rule_input *input, struct finding *finding);
};

extern const struct rule *const rules[]; /* ends with NULL */
/* Those about waiting. */
extern const struct rule throttled_rule, budget_exhausted_rule, starved_rule, noisy_neighbour_rule,
	overloaded_isolated_rule, waiting_beside_idle_rule, split_domains_rule, saturated_rule,
	unexplained_waiting_rule;

/* Names what the rule cannot do without, and the run lacks; or gives NULL. */
const char *rule_lacks(const struct rule *rule, struct rule_data has);

#endif
