#include "report/findings/rules/throttled.h"

#include "lib/human.h"
#include "report/findings/cpu_group.h"
#include "report/findings/rule.h"
#include "report/findings/waiting_threads.h"

#define MOST_BUSY 0.7
#define LEAST_WAITING 0.3
#define IDLES_A_SECOND 3
#define IDLES_A_SLICE 0.25
#define WAIT_MS_AN_IDLE 10

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU at most %g%% busy has %g tasks waiting on average. It goes idle at least "
		   "%d times a second, after %g%% of its slices or more, with %d ms of waiting for "
		   "each time; and the balancer sees at most a task of imbalance for each. It "
		   "needs kernel.sched_schedstats=1.",
		   100 * MOST_BUSY, LEAST_WAITING, IDLES_A_SECOND, 100 * IDLES_A_SLICE,
		   WAIT_MS_AN_IDLE);
}

bool cpu_looks_throttled(const struct rule_input *input, const struct cpu_activity *cpu)
{
	double idles;

	if (!(cpu->waiting >= LEAST_WAITING) || !(cpu->busy <= MOST_BUSY))
		return false;
	idles = cpu_count(&cpu->scope, CPU_SCHED_GOIDLE);
	return idles >= IDLES_A_SECOND * input->seconds &&
	       cpu->wait_ns / idles >= WAIT_MS_AN_IDLE * NS_PER_MS &&
	       idles >= IDLES_A_SLICE * cpu_count(&cpu->scope, CPU_PCOUNT);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group held = { 0 };
	struct scope scope;

	vec_for_each(cpu, &input->cpus)
		if (cpu_looks_throttled(input, cpu))
			cpu_group_add(&held, cpu);
	if (!held.cpus.len)
		return false;
	/* A queue, however brief, shows as imbalance. Throttled tasks are on no queue. */
	scope = cpu_group_scope(&held, input);
	if (input->view->account->levels.len &&
	    !(lb_imbalance(&input->total, WHEN_ANY) <= cpu_count(&scope, CPU_SCHED_GOIDLE)))
		return false;

	finding_begin(finding, &held, held.wait_ns);
	finding_put_waiting(finding, input, &held);
	if (input->busy_measured)
		buf_printf(&finding->evidence, " though only %s busy.",
			   human_percent(cpu_group_busy_pct(&held)).text);
	else
		buf_puts(&finding->evidence, " though often idle.");
	finding_name_threads(finding, input, held.wait_ns, NULL);
	buf_puts(&finding->cause, "Waiting on an idle CPU points to a cgroup quota.");
	finding->advice = "Look at nr_throttled in cpu.stat, and raise cpu.max.";
	return true;
}

const struct rule throttled_rule = {
	.code = "throttled",
	.summary = "A cgroup quota holds tasks back.",
	.explain = explain,
	.false_alarms = "Brief bursts of wake-ups, forced idle under core scheduling, and kernels "
			"from 6.12 that book the sleep of a migrated task as waiting. cpu.stat "
			"settles it. A quota shared by more tasks than CPUs is missed, as their "
			"queues look like contention.",
	.check = check,
};
