#include "parse/sources/topology.h"
#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define LEAST_BUSY 0.9
#define BIG_MOST_BUSY 0.25
/* For Intel's hybrids, which give no capacity. It only ranks the finding. */
#define USUAL_RATIO 0.6

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A little core is at least %g%% busy, while a big core in its partition is at "
		   "most %g%% busy. It is ranked at the "
		   "time that the big core would have saved, by their capacities.",
		   100 * LEAST_BUSY, 100 * BIG_MOST_BUSY);
}

static bool is_busy_little(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return cpu->busy >= LEAST_BUSY &&
	       topology_is_little(run_topology(input->view->account->info), cpu->cpu);
}

static bool is_idle_big(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return cpu->busy <= BIG_MOST_BUSY &&
	       topology_is_big(run_topology(input->view->account->info), cpu->cpu);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	const struct topology *topology = run_topology(input->view->account->info);
	AUTO_GROUP struct cpu_group anywhere = cpu_group_where(input, is_busy_little);
	AUTO_GROUP struct cpu_group big = cpu_group_beside(input, &anywhere, is_idle_big);
	AUTO_GROUP struct cpu_group little = cpu_group_beside(input, &big, is_busy_little);
	double ratio;

	if (!little.cpus.len)
		return false;
	ratio = (double)topology_capacity(topology, little.cpus.at[0]) / topology->most_capacity;
	finding_begin(finding, &little,
		      (1 - (ratio > 0 && ratio < 1 ? ratio : USUAL_RATIO)) *
			      fmin(little.busy, (double)big.cpus.len) * rule_input_ns(input),
		      " (%s) stayed busy while ", topology_core_kind(topology, little.cpus.at[0]));
	cpuset_put_phrase(&finding->evidence, &big.set);
	buf_printf(&finding->evidence, " (%s) idled.",
		   topology_core_kind(topology, big.cpus.at[0]));
	conclude_on_affinity(
		finding, input, &little, &big,
		"Check their uclamp.max, and whether the big cores are throttled by heat.");
	return true;
}

const struct rule stuck_on_little_rule = {
	.code = "stuck-on-little",
	.summary = "Heavy tasks run on little cores while big ones idle.",
	.explain = explain,
	.false_alarms = "Background work may be kept on little cores to save energy.",
	.check = check,
	.advise = advise_on_affinity,
};
