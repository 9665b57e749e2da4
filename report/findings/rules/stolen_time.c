#include <math.h>

#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/sources/cpu_time.h"

#define LEAST_SHARE 0.1
#define LEAST_MS 150

static void explain(struct buf *out)
{
	buf_printf(out, "The hypervisor reports %g%% of a CPU's time as stolen, and %d ms in all.",
		   100 * LEAST_SHARE, LEAST_MS);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group robbed = { 0 };
	double stolen_ns = 0;

	vec_for_each(cpu, &input->cpus) {
		const double own_ns =
			input->busy_measured
				? scope_exact(&cpu->scope,
					      cpu_time_part(cpu->scope.account, TIME_STEAL))
				: NAN;

		if (own_ns >= fmax(LEAST_SHARE * rule_input_ns(input), LEAST_MS * NS_PER_MS)) {
			cpu_group_add(&robbed, cpu);
			stolen_ns += own_ns;
		}
	}
	if (!robbed.cpus.len)
		return false;
	finding_begin(finding, &robbed, stolen_ns);
	finding->explained_ns = fmin(robbed.wait_ns, stolen_ns);
	buf_printf(&finding->evidence, " had work but did not run for %s, which is %s of the time.",
		   human_time(stolen_ns).text,
		   human_percent(100 * stolen_ns / rule_input_ns(input) / (double)robbed.cpus.len)
			   .text);
	/* Stolen time counts as busy, but is no task's work. */
	robbed.busy -= stolen_ns / rule_input_ns(input);
	finding_name_runners(finding, input, &robbed, &finding->victims);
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
