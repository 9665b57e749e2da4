#include "report/findings/rules.h"

/* In less time than this, one wait that is booked late looks like a pattern. */
#define SHORTEST_SECONDS 0.2

extern const struct rule throttled_rule, starved_rule, disturbed_isolated_rule, stolen_time_rule,
	interrupt_load_rule, noisy_neighbour_rule, overloaded_isolated_rule, stuck_on_little_rule,
	waiting_beside_idle_rule, split_domains_rule, saturated_rule, shared_cores_rule,
	costly_balancing_rule, futile_newidle_rule, failed_pulls_rule, cross_cache_pulls_rule,
	cross_cache_wakeups_rule, misfit_rule, yield_storm_rule, unexplained_waiting_rule;

/*
 * The most specific comes first. Each sees only the waiting that those before it have not
 * explained, so that one cause gives one finding.
 */
/* clang-format off */
const struct rule *const rules[] = {
	&throttled_rule,
	&starved_rule,
	&disturbed_isolated_rule,
	&stolen_time_rule,
	&interrupt_load_rule,
	&noisy_neighbour_rule,
	&overloaded_isolated_rule,
	&stuck_on_little_rule,
	&waiting_beside_idle_rule,
	&split_domains_rule,
	&saturated_rule,
	&shared_cores_rule,
	&costly_balancing_rule,
	&futile_newidle_rule,
	&failed_pulls_rule,
	&cross_cache_pulls_rule,
	&cross_cache_wakeups_rule,
	&misfit_rule,
	&yield_storm_rule,
	&unexplained_waiting_rule,
	NULL,
};
/* clang-format on */

const size_t nr_rules = ARRAY_SIZE(rules) - 1;

const char *rule_lacks(const struct rule *rule, struct rule_data has)
{
	if (rule->needs_trace && !has.trace)
		return "--trace";
	if ((rule->needs_schedstat || rule->needs_fair_balancer) && !has.schedstat)
		return "/proc/schedstat";
	if ((rule->needs_threads || (rule->needs_waiting && !has.schedstat)) && !has.threads)
		return "sampled threads";
	return NULL;
}

static bool is_long_enough(const struct rule_input *input)
{
	return !input->view->account->since_boot && input->seconds >= SHORTEST_SECONDS;
}

bool rules_can_check(const struct view *view)
{
	struct rule_input input;
	bool can;

	rule_input_open(&input, view);
	can = is_long_enough(&input);
	rule_input_close(&input);
	return can;
}

void rules_check(struct findings *findings, const struct view *view, bool is_step)
{
	struct rule_input input;

	rule_input_open(&input, view);
	input.is_step = is_step;
	for (size_t i = 0; i < nr_rules && is_long_enough(&input); i++) {
		struct finding finding = { rules[i]->code, i, .start = moment_of(view->window.from),
					   .end = moment_of(view->window.to) };

		if ((input.sched_ext && rules[i]->needs_fair_balancer) ||
		    !rules[i]->check(&input, &finding)) {
			finding_free(&finding);
			continue;
		}
		if (rules[i]->deduct)
			rules[i]->deduct(&input, &finding);
		else if (finding.explained_ns > 0)
			finding.explained_ns =
				rule_input_deduct(&input, &finding.cpus, finding.explained_ns);
		*vec_add(findings) = finding;
	}
	rule_input_close(&input);
	findings_rank(findings);
}
