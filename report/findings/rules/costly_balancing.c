#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define LEAST_SHARE 0.05
#define LEAST_MS 50
/* In a virtual machine, a few attempts can take long because the host stopped the CPU. */
#define LEAST_ATTEMPTS_A_SECOND 200
/* Periodic balancing of an idle CPU takes time from no task. */
#define COSTLY_TYPES (WHEN_NEWIDLE | 1 << TYPE_BUSY)

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A trace shows a CPU spending %g%% of the time, and %d ms in all, in busy and "
		   "newidle balancing, with %d attempts a second.",
		   100 * LEAST_SHARE, LEAST_MS, LEAST_ATTEMPTS_A_SECOND);
}

static bool cpu_balances_at_cost(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return balance_count(&cpu->scope, COSTLY_TYPES, BALANCE_NS) >=
		       fmax(LEAST_SHARE * rule_input_ns(input), LEAST_MS * NS_PER_MS) &&
	       balance_count(&cpu->scope, COSTLY_TYPES, BALANCE_CALLS) >=
		       LEAST_ATTEMPTS_A_SECOND * input->seconds;
}

static void put_cause(struct finding *finding, const struct scope *cpus)
{
	static const enum idle_type types[] = { TYPE_BUSY, TYPE_NEWIDLE };
	const struct levels *levels = &cpus->account->levels;
	enum idle_type worst = TYPE_NEWIDLE;
	struct scope at = scope_at_level(cpus, levels->order[0]);
	double most_ns = 0, pulled;

	for (uint32_t id = 0; id < levels->len; id++) {
		const struct scope level = scope_at_level(cpus, id);

		array_for_each(type, types) {
			if (balance_count(&level, 1U << *type, BALANCE_NS) > most_ns) {
				most_ns = balance_count(&level, 1U << *type, BALANCE_NS);
				worst = *type;
				at = level;
			}
		}
	}
	finding_conclude(finding, BASIS_MEASURED,
			 worst == TYPE_NEWIDLE ? "Make the tasks sleep less often, or boot with a "
						 "lower relax_domain_level=."
					       : "Use smaller cpuset partitions, or fewer cgroups.",
			 "%s attempts at %s took %s", idle_type_names[worst],
			 levels->at[at.level].name, human_time(most_ns).text);
	pulled = lb_count(&at, 1U << worst, LB_GAINED);
	if (!isnan(pulled))
		buf_printf(&finding->cause, ", and pulled %s in %s", human_whole(pulled).text,
			   human_whole(lb_count(&at, 1U << worst, LB_COUNT)).text);
	buf_putc(&finding->cause, '.');
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group costly = cpu_group_where(input, cpu_balances_at_cost);
	const double took_ns = balance_count(&costly.scope, COSTLY_TYPES, BALANCE_NS);

	if (!costly.cpus.len)
		return false;
	finding_begin(
		finding, &costly, took_ns, " spent %s balancing, which is %s of the time.",
		human_time(took_ns).text,
		human_percent(100 * took_ns / rule_input_ns(input) / (double)costly.cpus.len).text);
	name_runners(finding, input, &costly, &finding->victims);
	put_cause(finding, &costly.scope);
	return true;
}

const struct rule costly_balancing_rule = {
	.code = "costly-balancing",
	.summary = "The balancer itself takes much of a CPU.",
	.explain = explain,
	.false_alarms = "The time includes a part of the probe's own cost, and any that the host "
			"steals during an attempt.",
	.is_of_balancer = true,
	.needs.trace = true,
	.check = check,
};
