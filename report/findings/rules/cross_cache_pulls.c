#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define SHARE_OF_PULLS 0.25
#define FEWEST_PULLS 100
#define PULLS_A_SECOND 2
/* A rough cost of refilling a cache. It only ranks the finding. */
#define MOVE_NS 100e3

static void explain(struct buf *out)
{
	buf_printf(out,
		   "More than %g%% of all pulled tasks came from beyond the last-level cache "
		   "(above MC, or on powerpc above CACHE), %d or more in all, to CPUs that each "
		   "pull %d such a second. It is "
		   "ranked at %g us a move.",
		   100 * SHARE_OF_PULLS, FEWEST_PULLS, PULLS_A_SECOND, MOVE_NS / 1000);
}

static double pulls(const struct scope *scope)
{
	return lb_count(scope, WHEN_ANY, LB_GAINED);
}

static double hot_pulls(const struct scope *scope)
{
	return lb_count(scope, WHEN_ANY, LB_HOT_GAINED);
}

/* CONFIG_SCHED_CACHE is on by default from Linux 7.3. Only root can record its switch. */
static bool may_be_cache_aware(const struct run_info *info)
{
	const char *enabled = run_info_setting(info, "sched/llc_balancing/enabled");

	if (enabled)
		return !streq(enabled, "0") && !streq(enabled, "N");
	return kernel_version(info->kernel) >= KERNEL_VERSION(7, 3);
}

static bool pulls_from_far(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return count_across_caches(&cpu->scope, pulls) >= PULLS_A_SECOND * input->seconds;
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group pullers = cpu_group_where(input, pulls_from_far);
	const double far = count_across_caches(&pullers.scope, pulls), all = pulls(&input->total);

	if (far < FEWEST_PULLS || !(far > SHARE_OF_PULLS * all))
		return false;
	finding_begin(
		finding, &pullers, far * MOVE_NS,
		" pulled %s tasks from another last-level cache%s: %s of all pulls, %s of them "
		"cache-hot.",
		human_whole(far).text, rule_input_caveat(input),
		human_percent(100 * far / all).text,
		human_whole(count_across_caches(&pullers.scope, hot_pulls)).text);
	name_runners(finding, input, &pullers, &finding->victims);
	blame_victims(finding);
	if (may_be_cache_aware(input->view->account->info))
		finding_conclude(
			finding, BASIS_UNKNOWN, "Compare a run with llc_balancing off, in debugfs.",
			"cache-aware scheduling moves a process's threads towards one cache on "
			"purpose, and the counters do not tell its moves from the rest.");
	else
		finding_conclude(
			finding, BASIS_INFERRED,
			"Keep related tasks within one cache or node, with a cpuset or numactl.",
			"load keeps swinging between the caches, and each move starts cold.");
	return true;
}

const struct rule cross_cache_pulls_rule = {
	.code = "cross-cache-pulls",
	.summary = "The balancer keeps moving tasks between caches.",
	.explain = explain,
	.false_alarms = "A workload that starts many short tasks has to be spread. With small "
			"caches or nodes, many moves must cross them.",
	.is_of_balancer = true,
	.check = check,
};
