#include "report/findings/evidence.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	buf_puts(out,
		 "Real-time threads wait while real-time throttling or the fair server holds them, "
		 "or a deadline thread has used up its runtime. One that yields is not waiting. ");
	explain_limits(out);
}

static void put_limits(struct buf *out, const struct run_info *info)
{
	static const struct {
		const char *runtime, *period;
	} limits[] = {
		{ "sched/fair_server/runtime", "sched/fair_server/period" },
		{ "kernel.sched_rt_runtime_us", "kernel.sched_rt_period_us" },
	};
	size_t count = 0;

	array_for_each(limit, limits) {
		const char *runtime = run_info_setting(info, limit->runtime);
		const char *period = run_info_setting(info, limit->period);

		if (runtime && period)
			buf_printf(out, "%s%s is %s of %s", count++ ? "; " : " (", limit->runtime,
				   runtime, period);
	}
	buf_puts(out, count ? ")" : "");
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	const struct party *thread;

	put_worst_victim(finding, waiters);
	blame_victims(finding);
	thread = waiters->victims.all.at;
	if (!waiters->choice.subject) {
		finding_conclude(
			finding, BASIS_MEASURED,
			"Make it sleep more, or give it a CPU that no other task needs.",
			"real-time throttling or, from Linux 6.12, the fair server stopped it");
		put_limits(&finding->cause, input->view->account->info);
	} else {
		finding_conclude(finding, BASIS_MEASURED, "Raise it with chrt -d -T.",
				 "it used up its deadline runtime");
		if (thread->period_ns)
			buf_printf(&finding->cause, " of %s in each %s",
				   human_time((double)thread->runtime_ns).text,
				   human_time((double)thread->period_ns).text);
	}
	buf_putc(&finding->cause, '.');
}

const struct rule budget_exhausted_rule = {
	.code = "budget-exhausted",
	.summary = "A real-time or deadline thread uses up its time.",
	.explain = explain,
	.false_alarms = "The limit may be meant, as a guard against a thread that never sleeps.",
	.needs.threads = true,
	.describe = describe,
};
