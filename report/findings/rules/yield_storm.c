#include "report/findings/evidence.h"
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

static bool yields_often(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double yields = cpu_count(&cpu->scope, CPU_YLD_COUNT);

	return yields >= YIELDS_A_SECOND * input->seconds &&
	       yields > SHARE_OF_ENTRIES * cpu_count(&cpu->scope, CPU_SCHED_COUNT);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group yielding = cpu_group_where(input, yields_often);
	const double yields = cpu_count(&yielding.scope, CPU_YLD_COUNT);
	const double entries = cpu_count(&yielding.scope, CPU_SCHED_COUNT);

	if (!yielding.cpus.len)
		return false;
	/* fmin() ignores a NAN. */
	finding_begin(finding, &yielding,
		      fmin(yielding.busy, (double)yielding.cpus.len) * rule_input_ns(input),
		      " yielded %s times, in %s of all scheduling.", human_real(yields).text,
		      human_percent(100 * fmin(yields / entries, 1)).text);
	name_runners(finding, input, &yielding, &finding->culprits);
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
	.needs.schedstat = true,
	.check = check,
};
