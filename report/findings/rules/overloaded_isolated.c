#include "report/findings/evidence.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_puts(out,
		 " It has no domains, on a machine with other CPUs. Kernel threads do not count.");
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	put_queue(finding, waiters, input->view, ", with no domains,", "");
	put_holders(finding, waiters);
	finding_conclude(finding, BASIS_MEASURED, "Pin each thread to a CPU of its own.",
			 "nothing spreads tasks over isolated CPUs.");
}

const struct rule overloaded_isolated_rule = {
	.code = "overloaded-isolated",
	.summary = "Tasks queue on a CPU that is never balanced.",
	.explain = explain,
	.false_alarms = "Several threads may share an isolated CPU by design.",
	.needs_waiting = true,
	.describe = describe,
};
