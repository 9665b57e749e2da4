#include "report/findings/rule.h"

extern const struct rule disturbed_isolated_rule, stolen_time_rule, interrupt_load_rule,
	stuck_on_little_rule, shared_cores_rule, costly_balancing_rule, futile_newidle_rule,
	failed_pulls_rule, cross_cache_pulls_rule, cross_cache_wakeups_rule, misfit_rule,
	yield_storm_rule;

/* clang-format off */
const struct rule *const rules[] = {
	&throttled_rule,
	&budget_exhausted_rule,
	&starved_rule,
	&noisy_neighbour_rule,
	&overloaded_isolated_rule,
	&waiting_beside_idle_rule,
	&split_domains_rule,
	&saturated_rule,
	&unexplained_waiting_rule,
	&disturbed_isolated_rule,
	&stolen_time_rule,
	&interrupt_load_rule,
	&stuck_on_little_rule,
	&shared_cores_rule,
	&costly_balancing_rule,
	&futile_newidle_rule,
	&failed_pulls_rule,
	&cross_cache_pulls_rule,
	&cross_cache_wakeups_rule,
	&misfit_rule,
	&yield_storm_rule,
	NULL,
};
/* clang-format on */

const char *rule_lacks(const struct rule *rule, struct rule_data has)
{
	if (rule->needs.trace && !has.trace)
		return "--trace";
	if ((rule->needs.schedstat || rule->is_of_balancer) && !has.schedstat)
		return "/proc/schedstat";
	if (rule->needs.cgroups && !has.cgroups && !has.trace)
		return "sampled cgroups";
	if ((rule->needs.threads || (rule->needs_waiting && !has.schedstat && !has.trace)) &&
	    !has.threads)
		return "sampled threads";
	return NULL;
}
