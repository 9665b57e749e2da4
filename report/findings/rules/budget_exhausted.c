#include "report/findings/evidence.h"
#include "report/findings/remedies/real_time.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	buf_puts(out,
		 "Real-time threads wait while real-time throttling or the fair server holds them, "
		 "or a deadline thread has used up its runtime. One that yields is not waiting. ");
	buf_puts(out, "However small a share of its time that is, the thread counts. ");
	explain_totals(out);
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	const struct party *thread = waiters->victims.all.at;

	put_worst_victim(finding, waiters);
	blame_victims(finding);
	if (!waiters->choice.subject) {
		conclude_on_real_time_budget(finding, input);
		return;
	}
	finding_conclude(finding, BASIS_MEASURED, NULL, "it used up its deadline runtime");
	if (thread->period_ns)
		buf_printf(&finding->cause, " of %s in each %s",
			   human_time((double)thread->runtime_ns).text,
			   human_time((double)thread->period_ns).text);
	buf_putc(&finding->cause, '.');
	advise_on_deadline_runtime(finding, input, thread);
}

const struct rule budget_exhausted_rule = {
	.code = "budget-exhausted",
	.summary = "A real-time or deadline thread uses up its time.",
	.explain = explain,
	.false_alarms = "The limit may be meant, as a guard against a thread that never sleeps.",
	.needs.threads = true,
	.describe = describe,
};
