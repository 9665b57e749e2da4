#include <math.h>

#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define LEAST_WAITING 0.25
#define MOST_BUSY 0.5
#define LEAST_WAITING_A_BUSY 0.8
/* An estimate of busy time can be far out. */
#define ESTIMATED_MOST_BUSY 0.25

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU at most %g%% busy has %g tasks waiting on average, and %g times as much "
		   "waiting as busy time. No other finding is about it. Without /proc/stat, it "
		   "must be at most %g%% busy. A trace must confirm half of the waiting.",
		   100 * MOST_BUSY, LEAST_WAITING, LEAST_WAITING_A_BUSY, 100 * ESTIMATED_MOST_BUSY);
}

/* Gives NAN without a trace. */
static double traced_ns(const struct rule_input *input, const struct cpu_group *group,
			enum trace_field field)
{
	const struct scope scope = cpu_group_scope(group, input);

	return traced_count(&scope, trace_counter(scope.account, field));
}

static void put_cause(struct finding *finding, const struct rule_input *input,
		      const struct cpu_group *group)
{
	const double throttled_ns = traced_ns(input, group, TRACE_THROTTLED_NS);
	double sampled_ns = 0;

	vec_for_each(cpu, &input->cpus)
		sampled_ns += cpuset_has(&group->set, cpu->cpu) ? cpu->sampled_ns : 0;
	if (throttled_ns >= group->wait_ns / 2)
		finding_conclude(finding, BASIS_MEASURED,
				 "Look for cpu.max above this cgroup, from the host.",
				 "a quota that is not in view throttled them for %s.",
				 human_time(throttled_ns).text);
	else if (!isnan(throttled_ns))
		finding_conclude(finding, BASIS_INFERRED, "--by wait shows who ran instead.",
				 "they become runnable together. The trace rules out a quota.");
	else if (!input->has_all_tasks || !cgroups_seen(input->view->account))
		finding_conclude(finding, BASIS_UNKNOWN,
				 "Record again, with all tasks and the cgroups.",
				 "this input does not show who else ran. A brief stall, a herd of "
				 "wake-ups and a quota all look like this.");
	else if (sampled_ns < group->busy * rule_input_ns(input) / 2)
		finding_conclude(finding, BASIS_UNKNOWN, "A smaller -I may see them.",
				 "tasks that sampling missed did most of the work there.");
	else
		finding_conclude(finding, BASIS_UNKNOWN,
				 "A smaller -I shows whether it comes in bursts.",
				 "no quota in view was reached. Tasks that wake together look like "
				 "this, and so does a quota above a container's cgroup.");
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group group = { 0 };

	vec_for_each(cpu, &input->cpus)
		if (!cpu->has_finding && cpu->waiting >= LEAST_WAITING &&
		    cpu->busy <= (input->busy_measured ? MOST_BUSY : ESTIMATED_MOST_BUSY) &&
		    cpu->waiting >= LEAST_WAITING_A_BUSY * cpu->busy)
			cpu_group_add(&group, cpu);
	/* What a trace does not confirm is sleep that the kernel booked. */
	if (!group.cpus.len ||
	    traced_ns(input, &group, TRACE_WAIT_NS) + traced_ns(input, &group, TRACE_THROTTLED_NS) <
		    group.wait_ns / 2)
		return false;
	finding_begin(finding, &group, group.wait_ns);
	finding_put_waiting(finding, input, &group);
	if (input->busy_measured)
		buf_printf(&finding->evidence, " though only %s busy.",
			   human_percent(cpu_group_busy_pct(&group)).text);
	else
		buf_puts(&finding->evidence, " though mostly idle.");
	finding_name_waiters(finding, input, &group, NULL);
	finding_name_longest_wait(finding, input);
	put_cause(finding, input, &group);
	return true;
}

const struct rule unexplained_waiting_rule = {
	.code = "unexplained-waiting",
	.summary = "Tasks wait on CPUs that are mostly idle, and nothing recorded says why.",
	.explain = explain,
	.false_alarms = "From Linux 6.12, the sleep of a migrated task can be booked as waiting. A "
			"virtual CPU that is slow to wake adds to every wait.",
	.needs_waiting = true,
	.check = check,
};
