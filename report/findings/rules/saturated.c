#include "report/findings/evidence.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_printf(out,
		   " It is over %g%% busy, its partition is at least %g%% busy, and no other CPU "
		   "has room. Each partition has a finding of its own.",
		   100 * LIGHT_MOST_BUSY, 100 * SATURATED_LEAST_BUSY);
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	AUTO_FREE char *busy =
		input->busy_measured
			? xasprintf(", %s busy,",
				    human_percent(100 * waiters->busy_ns / waiters->ns).text)
			: xstrdup(", seldom idle,");

	put_queue(finding, waiters, input->view, busy, "");
	put_holders(finding, waiters);
	finding_conclude(finding, BASIS_MEASURED, "Run fewer threads, or add CPUs.",
			 "there is more work than CPUs, which no balancing mends.");
}

const struct rule saturated_rule = {
	.code = "saturated",
	.summary = "There is more work than CPUs.",
	.explain = explain,
	.false_alarms = "The waiting tasks may be background work at a low priority. In a virtual "
			"machine, time stolen by the host counts as busy.",
	.needs_waiting = true,
	.describe = describe,
};
