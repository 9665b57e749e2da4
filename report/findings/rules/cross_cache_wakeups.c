#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define WAKEUPS_A_SECOND 400
#define SHARE_OF_WAKEUPS 0.3
#define FEWEST_WAKEUPS 200
/* A rough cost of ttwu_queue_wakelist()'s IPI. It only ranks the finding. */
#define WAKEUP_NS 5e3

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU wakes tasks beyond its last-level cache (above MC) %d times a second, in "
		   "more than %g%% of its wake-ups; %d in all. It is ranked at %g us a wake-up.",
		   WAKEUPS_A_SECOND, 100 * SHARE_OF_WAKEUPS, FEWEST_WAKEUPS, WAKEUP_NS / 1000);
}

static double remote_wakeups(const struct scope *scope)
{
	return domain_count(scope, DOMAIN_TTWU_WAKE_REMOTE);
}

static bool wakes_far(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double far = count_across_caches(&cpu->scope, remote_wakeups);

	return far >= WAKEUPS_A_SECOND * input->seconds &&
	       far > SHARE_OF_WAKEUPS * cpu_count(&cpu->scope, CPU_TTWU_COUNT);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group wakers = cpu_group_where(input, wakes_far);
	const double far = count_across_caches(&wakers.scope, remote_wakeups);
	const double all = cpu_count(&wakers.scope, CPU_TTWU_COUNT);

	if (far < FEWEST_WAKEUPS)
		return false;
	finding_begin(finding, &wakers, far * WAKEUP_NS,
		      " woke tasks in another last-level cache%s %s times: %s of the wake-ups made "
		      "there.",
		      rule_input_caveat(input), human_whole(far).text,
		      human_percent(100 * fmin(far / all, 1)).text);
	name_runners(finding, input, &wakers, &finding->victims);
	blame_victims(finding);
	finding_conclude(finding, BASIS_INFERRED, "Place them within one cache.",
			 "tasks that talk to each other, or their interrupts, are far apart.");
	return true;
}

const struct rule cross_cache_wakeups_rule = {
	.code = "cross-cache-wakeups",
	.summary = "Tasks wake others in a far cache.",
	.explain = explain,
	.false_alarms = "The placement may be meant, as when one node takes the interrupts. Work "
			"that fills the machine must cross caches.",
	.needs.schedstat = true,
	.check = check,
};
