#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define LEAST_SHARE 0.1
#define LEAST_MS 150

static void explain(struct buf *out)
{
	buf_printf(out,
		   "The hypervisor reports %g%% of a CPU's time as stolen, and %d ms in all; or "
		   "that causes most of a queue on it.",
		   100 * LEAST_SHARE, LEAST_MS);
}

static bool loses_time(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double ns = time_part_ns(&cpu->scope, TIME_STEAL);

	return ns >= fmax(LEAST_SHARE * rule_input_ns(input), LEAST_MS * NS_PER_MS) ||
	       (cpu_waits_for_interrupts(cpu) &&
		ns > time_part_ns(&cpu->scope, TIME_IRQ) + time_part_ns(&cpu->scope, TIME_SOFTIRQ));
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group losing = cpu_group_where(input, loses_time);
	const double stolen_ns = time_part_ns(&losing.scope, TIME_STEAL);

	if (!losing.cpus.len)
		return false;
	finding_begin(
		finding, &losing, stolen_ns,
		" had work but did not run for %s, which is %s of the time.",
		human_time(stolen_ns).text,
		human_percent(100 * stolen_ns / rule_input_ns(input) / (double)losing.cpus.len)
			.text);
	/* Stolen time counts as busy, but is no task's work. */
	losing.busy -= stolen_ns / rule_input_ns(input);
	name_runners(finding, input, &losing, &finding->victims);
	finding_conclude(finding, BASIS_MEASURED,
			 "Look at the host's load, and at this machine's limits or credits there.",
			 "the host ran something else, which cannot be seen from here.");
	return true;
}

const struct rule stolen_time_rule = {
	.code = "stolen-time",
	.summary = "The host takes time from these virtual CPUs.",
	.explain = explain,
	.false_alarms = "A host may count its own work for this machine as stolen, and a live "
			"migration can make the counter jump.",
	.check = check,
};
