#include <math.h>

#include "parse/sources/topology.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define LEAST_BUSY 0.9
#define IDLE_MOST_BUSY 0.25
/* For Intel's hybrids, which give no capacity. It only ranks the finding. */
#define USUAL_RATIO 0.6

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A little core is at least %g%% busy, while a big core in its partition is at "
		   "most %g%% busy. It is ranked at the "
		   "time that the big core would have saved, by their capacities.",
		   100 * LEAST_BUSY, 100 * IDLE_MOST_BUSY);
}

static double capacity_ratio(const struct topology *topology, const struct cpu_group *little)
{
	const double ratio =
		(double)topology_capacity(topology, little->cpus.at[0]) / topology->most_capacity;

	return ratio > 0 && ratio < 1 ? ratio : USUAL_RATIO;
}

static void check_partition(const struct rule_input *input, const struct span *partition,
			    struct finding *finding)
{
	const struct topology *topology = run_topology(input->view->account->info);
	AUTO_GROUP struct cpu_group little = { 0 }, big = { 0 };
	double stake_ns;

	vec_for_each(cpu, &input->cpus) {
		if (!partition || cpu->partition != partition || cpu->has_finding)
			continue;
		if (topology_is_little(topology, cpu->cpu) && cpu->busy >= LEAST_BUSY)
			cpu_group_add(&little, cpu);
		else if (topology_is_big(topology, cpu->cpu) && cpu->busy <= IDLE_MOST_BUSY)
			cpu_group_add(&big, cpu);
	}
	if (!little.cpus.len || !big.cpus.len)
		return;
	stake_ns = fmax(little.wait_ns, 0) + (1 - capacity_ratio(topology, &little)) *
						     fmin(little.busy, (double)big.cpus.len) *
						     rule_input_ns(input);
	if (stake_ns <= finding->stake_ns)
		return;
	finding_begin(finding, &little, stake_ns);
	finding->explained_ns = little.wait_ns;
	buf_printf(&finding->evidence, " (%s) stayed busy while ",
		   topology_core_kind(topology, little.cpus.at[0]));
	cpuset_put_phrase(&finding->evidence, &big.set);
	buf_printf(&finding->evidence, " (%s) idled.",
		   topology_core_kind(topology, big.cpus.at[0]));
	finding_name_runners(finding, input, &little, &finding->victims);
	if (runners_are_barred(input, &little.set, &big.set)) {
		finding_blame_victims(finding);
		finding_conclude(finding, BASIS_MEASURED,
				 "Check taskset, cpusets and CPUAffinity=.",
				 "their affinity bars the big cores.");
	} else {
		finding_conclude(
			finding, BASIS_UNKNOWN,
			"Check their uclamp.max, and whether the big cores are throttled by heat.",
			"nothing recorded shows why the tasks stayed.");
	}
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	const struct topology *topology = run_topology(input->view->account->info);

	if (topology->least_capacity == topology->most_capacity &&
	    cpuset_empty(&topology->lists[LIST_P_CORES]))
		return false;
	return check_each_partition(input, 0, finding, check_partition);
}

const struct rule stuck_on_little_rule = {
	.code = "stuck-on-little",
	.summary = "Heavy tasks run on little cores while big ones idle.",
	.explain = explain,
	.false_alarms = "Background work may be kept on little cores to save energy.",
	.check = check,
};
