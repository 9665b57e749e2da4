#include <math.h>

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/findings/rules/throttled_guess.h"

#define FEWEST_PERIODS 2
#define LEAST_THROTTLED 0.05
/* A CPU is named if it has this share of the waiting of the one with most. */
#define NAMED_SHARE 0.1
/* A CPU that is busier than this has a queue of its own. */
#define FULL_BUSY 0.9

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A cgroup's cpu.stat shows %d throttled periods or more, and throttling for "
		   "%g%% of the time, summed over the CPUs. ",
		   FEWEST_PERIODS, 100 * LEAST_THROTTLED);
	throttled_guess_explain(out);
}

static bool is_throttled(const struct rule_input *input, const struct cgroup_activity *cgroup)
{
	return cgroup->gains[CGROUP_NR_THROTTLED] >= FEWEST_PERIODS &&
	       cgroup->gains[CGROUP_THROTTLED_NS] >= LEAST_THROTTLED * rule_input_ns(input);
}

static bool is_member(const struct task_activity *task, const struct cgroup_activity *cgroup)
{
	return task->cgroup && cgroup_is_within(task->cgroup, cgroup->latest.path);
}

/* Gives false if it ran on none of the selected CPUs. */
static bool add_cpus(const struct rule_input *input, const struct cgroup_activity *cgroup,
		     struct cpuset *cpus)
{
	AUTO_CPUSET struct cpuset own = { 0 }, allowed = { 0 };
	double most_ns = 0;

	vec_for_each(task, &input->tasks) {
		if (!is_member(task, cgroup))
			continue;
		cpuset_or(&allowed, &task->allowed->cpus);
		if (task->cpu != NO_CPU && task->wait_ns > 0)
			cpuset_add(&own, task->cpu);
	}
	if (cpuset_empty(&allowed) && !cpuset_empty(&input->view->query->cpus) &&
	    input->has_all_tasks)
		return false;
	if (cpuset_empty(&allowed))
		cpuset_copy(&allowed, cgroup->latest.allowed
					      ? &cgroup->latest.allowed->cpus
					      : &input->view->account->hierarchy.listed);
	vec_for_each(cpu, &input->cpus)
		most_ns = cpuset_has(&allowed, cpu->cpu) ? fmax(most_ns, cpu->wait_ns) : most_ns;
	vec_for_each(cpu, &input->cpus) {
		const bool may_have_waited =
			cgroup->unsampled_ns > cgroup->gains[CGROUP_USAGE_NS] / 2 ||
			!(cpu->busy > FULL_BUSY);

		if (cpuset_has(&own, cpu->cpu) ||
		    (cpuset_has(&allowed, cpu->cpu) && (may_have_waited || cpuset_empty(&own)) &&
		     !(cpu->wait_ns < NAMED_SHARE * most_ns)))
			cpuset_add(cpus, cpu->cpu);
	}
	return !cpuset_empty(cpus);
}

static int worst_first(const void *left, const void *right)
{
	const struct cgroup_activity *a = *(const struct cgroup_activity *const *)left,
				     *b = *(const struct cgroup_activity *const *)right;

	if (a->has_workload != b->has_workload)
		return COMPARE(b->has_workload, a->has_workload);
	return COMPARE(b->gains[CGROUP_THROTTLED_NS], a->gains[CGROUP_THROTTLED_NS]);
}

static void put_quota(struct buf *out, const struct cgroup_reading *latest)
{
	const double cpus = cgroup_quota_cpus(latest);

	if (isnan(cpus))
		buf_puts(out, "a quota that has since been lifted");
	else
		buf_printf(out, "its quota of %.3g CPU%s (%s in %s)", cpus, cpus == 1 ? "" : "s",
			   human_time((double)latest->quota_us * 1000).text,
			   human_time((double)latest->period_us * 1000).text);
}

static void describe(struct finding *finding, const struct rule_input *input,
		     const struct cgroup_activity *worst, size_t others)
{
	AUTO_TALLY struct party_tally waiters = { 0 };
	AUTO_BUF struct buf quota = { 0 };
	struct buf *out = &finding->evidence;
	size_t named, threads = 0;

	party_put(out, &finding->culprits.at[0]);
	buf_printf(out, " was throttled in %s of %s periods, for %s, on ",
		   human_whole(worst->gains[CGROUP_NR_THROTTLED]).text,
		   human_whole(worst->gains[CGROUP_PERIODS]).text,
		   human_time(worst->gains[CGROUP_THROTTLED_NS]).text);
	cpuset_put_phrase(out, &finding->cpus);
	buf_putc(out, '.');
	vec_for_each(task, &input->tasks) {
		if (is_member(task, worst) && task->wait_ns > 0) {
			party_tally_add(&waiters, task->number,
					party_of_thread(task, task->own_wait_ns));
			threads += task->threads;
		}
	}
	named = party_tally_take(&waiters, PARTIES_NAMED, &finding->victims);
	if (named) {
		buf_puts(out, " Waiting most: ");
		put_parties(out, &finding->victims, named,
			    named == PARTIES_NAMED ? threads - named : 0);
		buf_putc(out, '.');
	}
	*vec_add(&finding->victims) = finding->culprits.at[0];
	if (others) {
		buf_puts(out, " Also throttled: ");
		put_parties(out, &finding->culprits, finding->culprits.len - 1,
			    others - (finding->culprits.len - 1));
		buf_putc(out, '.');
	}
	put_quota(&quota, &worst->latest);
	finding_conclude(finding, BASIS_MEASURED,
			 worst->latest.flags & CGROUP_IS_V1
				 ? "Raise cpu.cfs_quota_us, or run fewer threads."
				 : "Raise cpu.max, or run fewer threads.",
			 "%s.", buf_str(&quota));
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	VEC(const struct cgroup_activity *) throttled = { 0 };

	if (!cgroups_seen(input->view->account))
		return throttled_guess_check(input, finding);
	vec_for_each(cgroup, &input->cgroups) {
		AUTO_CPUSET struct cpuset cpus = { 0 };

		if (is_throttled(input, cgroup) && add_cpus(input, cgroup, &cpus)) {
			*vec_add(&throttled) = cgroup;
			cpuset_or(&finding->cpus, &cpus);
			finding->stake_ns += cgroup->gains[CGROUP_THROTTLED_NS];
		}
	}
	if (!throttled.len)
		return false;
	vec_sort(&throttled, worst_first);
	for (size_t i = 0; i < MIN(throttled.len, PARTIES_NAMED); i++)
		*vec_add(&finding->culprits) = party_of_cgroup(
			throttled.at[i]->latest.path, throttled.at[i]->gains[CGROUP_THROTTLED_NS],
			throttled.at[i]->has_workload);
	describe(finding, input, throttled.at[0], throttled.len - 1);
	vec_free(&throttled);
	return true;
}

/* Other tasks on the same CPUs may have a trouble of their own, so only the members' waiting goes.
 */
static void deduct(struct rule_input *input, struct finding *finding)
{
	double elsewhere_ns = 0;

	if (finding->basis != BASIS_MEASURED) {
		rule_input_deduct(input, &finding->cpus, finding->explained_ns);
		return;
	}
	vec_for_each(cgroup, &input->cgroups) {
		if (!is_throttled(input, cgroup))
			continue;
		vec_for_each(task, &input->tasks) {
			if (!is_member(task, cgroup))
				continue;
			finding->explained_ns += task->wait_ns;
			elsewhere_ns += rule_input_deduct_task(input, task);
		}
		/* What its unsampled tasks waited is unknown, and may be all. */
		if (cgroup->unsampled_ns > cgroup->gains[CGROUP_USAGE_NS] / 2 ||
		    !input->has_all_tasks)
			elsewhere_ns = INFINITY;
	}
	finding->explained_ns += rule_input_deduct(input, &finding->cpus, elsewhere_ns);
	finding->stake_ns = fmax(finding->stake_ns, finding->explained_ns);
}

const struct rule throttled_rule = {
	.code = "throttled",
	.summary = "A cgroup quota holds tasks back.",
	.explain = explain,
	.false_alarms = "The quota may be meant. Without cpu.stat: herds of wake-ups, forced idle "
			"under core scheduling, and "
			"kernels from 6.12 that book the sleep of a migrated task as waiting.",
	.check = check,
	.deduct = deduct,
};
