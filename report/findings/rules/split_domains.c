#include "parse/sources/topology.h"
#include "report/findings/evidence.h"
#include "report/findings/rule.h"
#include "report/sources/cgroups.h"

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_printf(out,
		   " It is over %g%% busy, and no CPU of its partition has room, but one outside "
		   "it is at most %g%% busy. CPUs with no domains count only if they are half as "
		   "many as the partition's.",
		   100 * LIGHT_MOST_BUSY, 100 * IDLE_MOST_BUSY);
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
		      const struct waiters *waiters)
{
	const struct selection selection = view_selection(input->view);
	const struct topology *topology = run_topology(selection.account->info);
	const char *advice = "Move CPUs or work across the split.";
	struct partition_search search = { &finding->cpus, &waiters->idle };

	cgroups_visit(&selection, match_partition, &search);
	if (search.path) {
		*vec_add(&finding->culprits) = party_of_cgroup(search.path);
		finding_conclude(finding, BASIS_MEASURED, advice, "%s is a cpuset partition.",
				 finding->culprits.at[0].name);
	} else if (cpuset_intersects(&topology->lists[LIST_ISOLCPUS], &waiters->idle)) {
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

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	put_queue_beside_idle(finding, waiters, input->view, ", and no domain joins them");
	put_cause(finding, input, waiters);
	party_tally_take(&waiters->holders, 1, &finding->culprits);
}

const struct rule split_domains_rule = {
	.code = "split-domains",
	.summary = "Tasks queue here and CPUs idle there, and no domain joins them.",
	.explain = explain,
	.false_alarms = "The idle CPUs may be kept for something else.",
	.needs_waiting = true,
	.describe = describe,
};
