#include <math.h>

#include "lib/human.h"
#include "report/findings/cpu_group.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define YIELDS_A_SECOND 500
#define SHARE_OF_ENTRIES 0.5

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU has %d yields a second, and they are more than %g%% of its entries to "
		   "the scheduler.",
		   YIELDS_A_SECOND, 100 * SHARE_OF_ENTRIES);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group yielding = { 0 };
	double yields = 0, entries = 0, busy_cpus;

	vec_for_each(cpu, &input->cpus) {
		const double count = cpu_count(&cpu->scope, CPU_YLD_COUNT);

		if (count >= YIELDS_A_SECOND * input->seconds &&
		    count > SHARE_OF_ENTRIES * cpu_count(&cpu->scope, CPU_SCHED_COUNT)) {
			cpu_group_add(&yielding, cpu);
			yields += count;
			entries += cpu_count(&cpu->scope, CPU_SCHED_COUNT);
		}
	}
	if (!yielding.cpus.len)
		return false;
	busy_cpus = isnan(yielding.busy) ? (double)yielding.cpus.len : yielding.busy;
	finding_begin(finding, &yielding, busy_cpus * input->seconds * NS_PER_SECOND);
	buf_printf(&finding->evidence, " yielded %s times, in %s of all scheduling.",
		   human_real(yields).text, human_percent(100 * fmin(yields / entries, 1)).text);
	finding_name_queue(finding, input, &yielding, NULL);
	finding_conclude(finding, BASIS_MEASURED,
			 "Make it block instead; 'perf trace -s' finds the caller.",
			 "something spins on sched_yield().");
	return true;
}

const struct rule yield_storm_rule = {
	.code = "yield-storm",
	.summary = "Tasks spin on sched_yield().",
	.explain = explain,
	.false_alarms =
		"Some runtimes poll this way by design, and KVM's directed yields count too.",
	.needs_schedstat = true,
	.check = check,
};
