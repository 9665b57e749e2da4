#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define SHARE_OF_PULLS 0.25
#define FEWEST_PULLS 100
#define PULLS_A_SECOND 2
/* A rough cost of refilling a cache. It only ranks the finding, and is never shown as measured. */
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

static bool check(const struct rule_input *input, struct finding *finding)
{
	const double all = pulls(&input->total);
	AUTO_GROUP struct cpu_group pullers = { 0 };
	double far = 0, hot = 0;

	if (!(all >= FEWEST_PULLS))
		return false;
	vec_for_each(cpu, &input->cpus) {
		const double count = count_across_caches(input, cpu, pulls);

		if (count >= PULLS_A_SECOND * input->seconds) {
			cpu_group_add(&pullers, cpu);
			far += count;
			hot += count_across_caches(input, cpu, hot_pulls);
		}
	}
	if (far < FEWEST_PULLS || far <= SHARE_OF_PULLS * all)
		return false;
	finding_begin(finding, &pullers, far * MOVE_NS);
	buf_printf(&finding->evidence,
		   " pulled %s tasks from another last-level cache%s: %s of all pulls, %s of them "
		   "cache-hot.",
		   human_whole(far).text, rule_input_caveat(input),
		   human_percent(100 * far / all).text, human_whole(hot).text);
	finding_name_runners(finding, input, &pullers, &finding->victims);
	finding_blame_victims(finding);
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
	.needs_fair_balancer = true,
	.check = check,
};
