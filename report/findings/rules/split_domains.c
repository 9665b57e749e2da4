#include <math.h>

#include "parse/sources/topology.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/findings/rules/saturated.h"

#define IDLE_MOST_BUSY 0.2
/* Most machines that isolate CPUs mean to leave a few idle. */
#define LEAST_ISOLATED_SHARE 0.5

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A partition is saturated, as that finding has it, while a CPU outside it is at "
		   "most %g%% busy. CPUs with no domains count "
		   "only if they are %g%% as many as the partition's.",
		   100 * IDLE_MOST_BUSY, 100 * LEAST_ISOLATED_SHARE);
}

static void find_idle(const struct rule_input *input, const struct span *partition,
		      struct cpu_group *idle)
{
	size_t isolated = 0;

	vec_for_each(cpu, &input->cpus)
		isolated += cpu->isolated && cpu->busy <= IDLE_MOST_BUSY;
	vec_for_each(cpu, &input->cpus) {
		const bool is_apart =
			cpu->partition
				? !cpuset_intersects(&cpu->partition->cpus, &partition->cpus)
				: cpu->isolated && (double)isolated >=
							   LEAST_ISOLATED_SHARE * partition->count;

		if (is_apart && cpu->busy <= IDLE_MOST_BUSY)
			cpu_group_add(idle, cpu);
	}
}

struct partition_search {
	const struct cpuset *queued, *idle;
	const char *path;
};

static void match_partition(void *context, const struct cgroup *cgroup)
{
	struct partition_search *search = context;
	const struct cgroup_reading *latest = cgroup->latest;

	if (!(latest->flags & CGROUP_IS_PARTITION) || !latest->allowed || !latest->path[1] ||
	    cgroup->removed)
		return;
	if (cpuset_intersects(&latest->allowed->cpus, search->queued) ||
	    (!search->path && cpuset_intersects(&latest->allowed->cpus, search->idle)))
		search->path = latest->path;
}

static void put_cause(struct finding *finding, const struct rule_input *input,
		      const struct cpu_group *queued, const struct cpu_group *idle)
{
	const struct selection selection = view_selection(input->view);
	const struct topology *topology = run_topology(selection.account->info);
	const char *advice = "Move CPUs or work across the split.";
	struct partition_search search = { &queued->set, &idle->set };

	cgroups_visit(&selection, match_partition, &search);
	if (search.path) {
		*vec_add(&finding->culprits) = party_of_cgroup(search.path, 0, false);
		finding_conclude(finding, BASIS_MEASURED, advice, "%s is a cpuset partition.",
				 finding->culprits.at[0].name);
	} else if (cpuset_intersects(&topology->lists[LIST_ISOLCPUS], &idle->set)) {
		finding_conclude(finding, BASIS_MEASURED, advice,
				 "isolcpus= keeps the idle CPUs out of balancing.");
	} else if (!cpuset_empty(&topology->lists[LIST_PARTITION]) ||
		   !cpuset_empty(&topology->lists[LIST_ISOLATED])) {
		finding_conclude(finding, BASIS_MEASURED, advice, "a cpuset partition.");
	} else {
		finding_conclude(finding, BASIS_INFERRED,
				 "Check cpuset.cpus.partition, or cpuset.sched_load_balance.",
				 "cpuset partitions, or a kernel that lacks the top level.");
	}
}

static void check_partition(const struct rule_input *input, const struct span *partition,
			    struct finding *finding)
{
	AUTO_GROUP struct cpu_group queued = { 0 }, idle = { 0 };

	if (!partition || !partition_is_saturated(input, partition, &queued) ||
	    queued.wait_ns <= finding->stake_ns)
		return;
	find_idle(input, partition, &idle);
	if (!idle.cpus.len)
		return;
	finding_begin(finding, &queued, queued.wait_ns);
	finding_put_waiting(finding, input, &queued);
	buf_puts(&finding->evidence, " while ");
	cpuset_put_phrase(&finding->evidence, &idle.set);
	buf_puts(&finding->evidence, " idled, and no domain joins them.");
	finding_name_waiters(finding, input, &queued, NULL);
	put_cause(finding, input, &queued, &idle);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	return check_each_partition(input, SATURATED_LEAST_WAITING, finding, check_partition);
}

const struct rule split_domains_rule = {
	.code = "split-domains",
	.summary = "Tasks queue here and CPUs idle there, and no domain joins them.",
	.explain = explain,
	.false_alarms = "The idle CPUs may be kept for something else.",
	.needs_waiting = true,
	.check = check,
};
