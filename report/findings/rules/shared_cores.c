#include <math.h>

#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define LEAST_SECONDS 1
#define LEAST_BUSY 0.9
#define IDLE_MOST_BUSY 0.15
/* Roughly what a thread loses to its sibling. It only ranks the finding, and is never shown as
 * measured. */
#define LOST_SHARE 0.3

static void explain(struct buf *out)
{
	buf_printf(out,
		   "Over a run of %d s or more, two threads of one core are each at least %g%% "
		   "busy, while no thread of another core in the "
		   "partition is over %g%% busy. It is ranked at %g%% of their time.",
		   LEAST_SECONDS, 100 * LEAST_BUSY, 100 * IDLE_MOST_BUSY, 100 * LOST_SHARE);
}

/* Gives NULL unless the CPU is known to have siblings: no finding rests on a guessed name. */
static const struct span *core_of(const struct cpu_activity *cpu)
{
	const struct account *account = cpu->scope.account;
	const struct cpu_domain *lowest =
		cpu->partition ? hierarchy_domain(&account->hierarchy, cpu->cpu, 0) : NULL;
	const struct level *level = lowest ? &account->levels.at[lowest->level] : NULL;

	return level && level->origin != NAME_GUESSED && streq(level->name, "SMT") ? lowest->span
										   : NULL;
}

static void check_partition(const struct rule_input *input, const struct span *partition,
			    struct finding *finding)
{
	AUTO_CPUSET struct cpuset busy = { 0 }, idle = { 0 }, idle_cores = { 0 }, siblings = { 0 };
	AUTO_GROUP struct cpu_group sharing = { 0 };
	double stake_ns;

	vec_for_each(cpu, &input->cpus) {
		if (cpu->partition == partition && cpu->busy >= LEAST_BUSY && !cpu->has_finding)
			cpuset_add(&busy, cpu->cpu);
		else if (cpu->partition == partition && cpu->busy <= IDLE_MOST_BUSY)
			cpuset_add(&idle, cpu->cpu);
	}
	vec_for_each(cpu, &input->cpus) {
		const struct span *core = cpuset_empty(&busy) ? NULL : core_of(cpu);

		if (core && cpuset_subset(&core->cpus, &idle))
			cpuset_add(&idle_cores, cpu->cpu);
		if (!core || !cpuset_has(&busy, cpu->cpu))
			continue;
		cpuset_copy(&siblings, &core->cpus);
		cpuset_and(&siblings, &busy);
		if (cpuset_count(&siblings) > 1)
			cpu_group_add(&sharing, cpu);
	}
	stake_ns =
		LOST_SHARE * fmin(sharing.busy, cpuset_count(&idle_cores)) * rule_input_ns(input);
	if (stake_ns <= finding->stake_ns)
		return;
	finding_begin(finding, &sharing, stake_ns);
	buf_puts(&finding->evidence, " stayed busy as SMT siblings, while whole cores idled: ");
	cpuset_put_phrase(&finding->evidence, &idle_cores);
	buf_putc(&finding->evidence, '.');
	finding_name_runners(finding, input, &sharing, &finding->victims);
	finding_blame_victims(finding);
	if (runners_are_barred(input, &sharing.set, &idle_cores))
		finding_conclude(finding, BASIS_MEASURED,
				 "Pin them to one thread of each core; 'schedstats topology' shows "
				 "the siblings.",
				 "their affinity bars the idle cores.");
	else
		finding_conclude(
			finding, BASIS_UNKNOWN,
			"See --by thread for their allowed CPUs, and --by level for failed pulls.",
			"nothing recorded shows why the tasks stayed.");
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	/* The balancer needs some time to part two running tasks, so one step shows nothing. */
	return !input->is_step && input->seconds >= LEAST_SECONDS &&
	       check_each_partition(input, 0, finding, check_partition);
}

const struct rule shared_cores_rule = {
	.code = "shared-cores",
	.summary = "Busy tasks share a core while other cores idle.",
	.explain = explain,
	.false_alarms = "Threads that share data can gain from sharing a core. A virtual machine's "
			"siblings need not be the host's.",
	.check = check,
};
