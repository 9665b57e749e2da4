#include "report/findings/rules/saturated.h"

#include <math.h>

#include "lib/human.h"
#include "report/findings/cpu_group.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define LEAST_BUSY 0.9

static void explain(struct buf *out)
{
	buf_printf(out,
		   "Every CPU of a partition is at least %g%% busy, with %g tasks waiting for each "
		   "on average.",
		   100 * LEAST_BUSY, SATURATED_LEAST_WAITING);
}

/* A uniprocessor has no balancing to estimate `busy` from, but shows if it ever went idle. */
static bool is_full(const struct cpu_activity *cpu)
{
	return isnan(cpu->busy) ? cpu_count(&cpu->scope, CPU_SCHED_GOIDLE) == 0
				: cpu->busy >= LEAST_BUSY;
}

bool partition_is_saturated(const struct rule_input *input, const struct span *partition,
			    struct cpu_group *all)
{
	vec_for_each(cpu, &input->cpus) {
		if (cpu->partition != partition)
			continue;
		if (!is_full(cpu))
			return false;
		cpu_group_add(all, cpu);
	}
	/* With -C, the CPUs that are not selected may have room. */
	return (!partition || all->cpus.len == partition->count) &&
	       all->waiting >= SATURATED_LEAST_WAITING * (double)all->cpus.len;
}

static void check_partition(const struct rule_input *input, const struct span *partition,
			    struct finding *finding)
{
	AUTO_GROUP struct cpu_group all = { 0 };

	if ((!partition && !rule_input_is_uniprocessor(input)) ||
	    !partition_is_saturated(input, partition, &all) || all.wait_ns <= finding->stake_ns)
		return;

	finding_begin(finding, &all, all.wait_ns);
	if (input->busy_measured)
		buf_printf(&finding->evidence, ", %s busy,",
			   human_percent(cpu_group_busy_pct(&all)).text);
	else
		buf_puts(&finding->evidence, ", hardly ever idle,");
	finding_put_waiting(finding, input, &all);
	buf_putc(&finding->evidence, '.');
	finding_name_queue(finding, input, &all, NULL);
	finding_conclude(finding, input->busy_measured ? BASIS_MEASURED : BASIS_INFERRED,
			 "Run fewer threads, or add CPUs.",
			 "there is more work than CPUs, which no balancing mends.");
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	return check_each_partition(input, SATURATED_LEAST_WAITING, finding, check_partition);
}

const struct rule saturated_rule = {
	.code = "saturated",
	.summary = "There is more work than CPUs.",
	.explain = explain,
	.false_alarms = "The waiting tasks may be background work at a low priority. In a virtual "
			"machine, time stolen by the host counts as busy.",
	.needs_waiting = true,
	.check = check,
};
