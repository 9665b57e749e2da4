#include "report/findings/evidence.h"
#include "report/findings/remedies/weights.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	buf_printf(out,
		   "Tasks wait behind a real-time or deadline thread. Or tasks outside the "
		   "workload, that are not niced, SCHED_IDLE or, beside a workload, in a group of "
		   "low weight, wait behind another with %d "
		   "times their weight; or behind one for half of a wait of %d ms, on a CPU with "
		   "under %d tasks waiting. ",
		   STARVING_WEIGHT_RATIO, STARVING_WAIT_MS, DEEP_QUEUE_WAITING);
	explain_limits(out);
	buf_puts(out,
		 " Behind a real-time task on a CPU that is not isolated, kernel threads count "
		 "as other tasks.");
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	put_worst_victim(finding, waiters);
	if (!waiters->holders.all.len) {
		finding_conclude(finding, BASIS_MEASURED, "Record with --tasks all to name it.",
				 "a real-time task held the CPU.");
		return;
	}
	finding_conclude(finding, BASIS_MEASURED, NULL, "the CPU was held by ");
	put_holders_with_shares(finding, waiters);
	buf_putc(&finding->cause, '.');
	advise_on_holders(finding, input, waiters);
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
