#include "report/findings/evidence.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	buf_printf(out,
		   "Tasks wait behind a real-time or deadline thread. Or tasks outside the "
		   "workload, that are neither niced nor SCHED_IDLE, wait behind another with %d "
		   "times their weight; or behind one for half of a wait of %d ms, on a CPU with "
		   "under %d tasks waiting. ",
		   STARVING_WEIGHT_RATIO, STARVING_WAIT_MS, DEEP_QUEUE_WAITING);
	explain_limits(out);
}

static const char *advice_for(const struct party *holder)
{
	if (holder->of_kernel)
		return "perf top -C shows what that kernel thread does.";
	return policy_is_real_time(holder->policy)
		       ? "Move one of them, or take the holder's real-time policy away with chrt."
		       : "Move one of them. Look at its weight, and at what it does in the kernel.";
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	struct party first;
	bool in_cgroup;

	(void)input;
	put_worst_victim(finding, waiters);
	party_tally_rank(&waiters->holders);
	if (!waiters->holders.all.len) {
		finding_conclude(finding, BASIS_MEASURED, "Record with --tasks all to name it.",
				 "a real-time task held the CPU.");
		return;
	}
	first = waiters->holders.all.at[0];
	in_cgroup = first.cgroup && first.cgroup[1];
	finding_conclude(finding, BASIS_MEASURED, advice_for(&first), "the CPU was held by ");
	put_holders_with_shares(finding, waiters);
	if (waiters->outweighed_ns > waiters->ns / 2 && !policy_is_real_time(first.policy))
		buf_printf(&finding->cause, ", with %.0f times the weight%s%s",
			   waiters->weight_ratio_ns / waiters->outweighed_ns,
			   in_cgroup ? " in " : "",
			   in_cgroup ? party_of_cgroup(first.cgroup).name : "");
	buf_putc(&finding->cause, '.');
}

const struct rule starved_rule = {
	.code = "starved",
	.summary = "One task holds a CPU, and another cannot run.",
	.explain = explain,
	.false_alarms = "The priorities may be meant. Without a trace, a holder that starts and "
			"exits between two samples is missed; a smaller -I sees more.",
	.needs.threads = true,
	.describe = describe,
};
