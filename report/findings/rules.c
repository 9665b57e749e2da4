#include "report/findings/rules.h"

/* In less time than this, one wait that is booked late looks like a pattern. */
#define SHORTEST_SECONDS 0.2

extern const struct rule waiting_beside_idle_rule, saturated_rule, throttled_rule,
	futile_newidle_rule, failed_pulls_rule, cross_cache_pulls_rule, cross_cache_wakeups_rule,
	overloaded_isolated_rule, misfit_rule, yield_storm_rule;

/* Findings with the same time at stake are ranked in this order. */
/* clang-format off */
const struct rule *const rules[] = {
	&waiting_beside_idle_rule,
	&saturated_rule,
	&throttled_rule,
	&futile_newidle_rule,
	&failed_pulls_rule,
	&cross_cache_pulls_rule,
	&cross_cache_wakeups_rule,
	&overloaded_isolated_rule,
	&misfit_rule,
	&yield_storm_rule,
	NULL,
};
/* clang-format on */

const size_t nr_rules = ARRAY_SIZE(rules) - 1;

void rules_check(struct findings *findings, const struct view *view)
{
	struct rule_input input;

	if (view->account->since_boot)
		return;
	rule_input_open(&input, view);
	for (size_t i = 0; i < nr_rules && input.seconds >= SHORTEST_SECONDS; i++) {
		struct finding finding = { rules[i]->code, i, .start = moment_of(view->window.from),
					   .end = moment_of(view->window.to) };

		if ((!input.sched_ext || !rules[i]->needs_fair_balancer) &&
		    rules[i]->check(&input, &finding))
			*vec_add(findings) = finding;
		else
			finding_free(&finding);
	}
	rule_input_close(&input);
	findings_rank(findings);
}
