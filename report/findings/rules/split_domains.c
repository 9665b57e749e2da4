#include "parse/sources/topology.h"
#include "report/findings/evidence.h"
#include "report/findings/remedies/cgroup_commands.h"
#include "report/findings/rule.h"
#include "report/sources/cgroups.h"

#define ISOLATED_ADVICE                                                                        \
	"The idle CPUs are isolated, so no setting would help: isolate fewer, or run less at " \
	"once."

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

/* Ends the partition. If it has the queue, its tasks must also be allowed the idle CPUs. */
static void advise_joining(struct finding *finding, const struct account *account, const char *path,
			   const struct cpuset *idle)
{
	const struct live_cgroup *cgroup = cgroups_find(account, path);
	AUTO_CPUSET struct cpuset cpus = { 0 };

	cpuset_for_each(cpu, idle)
		if (hierarchy_partition(&account->hierarchy, cpu))
			cpuset_add(&cpus, cpu);
	if (cpuset_empty(&cpus) || !cgroup || !cgroup->latest.allowed) {
		remedy_advise(&finding->remedy, ISOLATED_ADVICE);
		return;
	}
	remedy_advise(&finding->remedy, "Unless the split is meant, end it.");
	command_write_cpuset(&finding->remedy, account, path, "cpuset.cpus.partition", "member");
	cpuset_or(&cpus, &cgroup->latest.allowed->cpus);
	if (cpuset_intersects(&cgroup->latest.allowed->cpus, &finding->cpus))
		command_set_cpus(&finding->remedy, account, path, &cpus);
}

static void put_cause(struct finding *finding, const struct rule_input *input,
		      const struct waiters *waiters)
{
	const struct selection selection = view_selection(input->view);
	const struct topology *topology = run_topology(selection.account->info);
	struct partition_search search = { &finding->cpus, &waiters->idle };

	cgroups_visit(&selection, match_partition, &search);
	if (search.path) {
		*vec_add(&finding->culprits) = party_of_cgroup(search.path);
		finding_conclude(finding, BASIS_MEASURED, NULL, "%s is a cpuset partition.",
				 finding->culprits.at[0].name);
		advise_joining(finding, selection.account, search.path, &waiters->idle);
	} else if (cpuset_intersects(&topology->lists[LIST_ISOLCPUS], &waiters->idle)) {
		finding_conclude(finding, BASIS_MEASURED, ISOLATED_ADVICE,
				 "isolcpus= keeps the idle CPUs out of balancing.");
	} else if (!cpuset_empty(&topology->lists[LIST_PARTITION]) ||
		   !cpuset_empty(&topology->lists[LIST_ISOLATED])) {
		finding_conclude(finding, BASIS_MEASURED, "Move CPUs or work across the split.",
				 "a cpuset partition.");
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
