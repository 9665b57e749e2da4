#include "parse/cgroup_path.h"
#include "report/findings/evidence.h"
#include "report/findings/remedies/weights.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	buf_puts(out, "The workload waits behind other tasks that are not real-time, on CPUs that "
		      "are not isolated. It needs a workload: a command, -p or --cgroup. ");
	explain_limits(out);
	buf_printf(
		out,
		" A thread does not count if it is runnable for under %g%% of its time, waits "
		"for under %g%% of it, and its waits take under %d ms on average and under %d ms "
		"each.",
		100 * SLEEPER_MOST_RUNNABLE, 100 * LEAST_WAITING, SHORT_MEAN_WAIT_MS,
		SHORT_WAIT_MS);
}

/* Naming the root, or a cgroup that the workload shares, would say nothing. */
static bool is_apart(const char *path, const struct parties *victims)
{
	vec_for_each(victim, victims)
		if (victim->cgroup && cgroup_is_within(victim->cgroup, path))
			return false;
	return path[1];
}

/* Adds the holders' cgroup to the culprits, if one has most of them. */
static void name_cgroup(struct finding *finding, const struct waiters *waiters)
{
	const char *path = waiters->holders.all.at[0].cgroup;
	struct party cgroup;

	if (!path || !is_apart(path, &waiters->victims.all))
		return;
	cgroup = party_of_cgroup(path);
	vec_for_each(holder, &waiters->holders.all)
		cgroup.amount += holder->cgroup == path ? holder->amount : 0;
	if (waiters->holders.all.at[0].kind != PARTY_CGROUP &&
	    cgroup.amount > waiters->holders.total / 2)
		*vec_add(&finding->culprits) = cgroup;
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	const struct selection selection = view_selection(input->view);
	const char *workload = selection_workload_cgroup(&selection);

	if (workload) {
		*vec_add(&finding->victims) = party_of_cgroup(workload);
		finding->victims.at[0].amount = waiters->ns;
		finding->victims.at[0].in_workload = true;
	}
	buf_puts(&finding->evidence, workload ? finding->victims.at[0].name : "The workload");
	put_waited(finding, waiters, " behind other tasks");
	if (!waiters->holders.all.len) {
		finding_conclude(finding, BASIS_MEASURED, "--by wait shows some of them.",
				 "many other tasks held the CPU.");
		return;
	}
	name_cgroup(finding, waiters);
	finding_conclude(finding, BASIS_MEASURED, NULL, "the CPU was held by %s%s",
			 finding->culprits.len ? finding->culprits.at->name : "",
			 finding->culprits.len ? ": " : "");
	put_holders_with_shares(finding, waiters);
	buf_putc(&finding->cause, '.');
	advise_on_holders(finding, input, waiters);
}

const struct rule noisy_neighbour_rule = {
	.code = "noisy-neighbour",
	.summary = "The workload waits behind another cgroup or process.",
	.explain = explain,
	.false_alarms = "The neighbour may be working for the workload, as a database does for its "
			"benchmark. Sampling shows that they shared a CPU in one interval, and "
			"only a trace that they met.",
	.needs.threads = true,
	.describe = describe,
};
