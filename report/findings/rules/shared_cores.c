#include "report/findings/evidence.h"
#include "report/findings/rule.h"

#define LEAST_SECONDS 1
#define LEAST_BUSY 0.9
#define CORE_MOST_BUSY 0.15
/* Roughly what a thread loses to its sibling. It only ranks the finding. */
#define LOST_SHARE 0.3

static void explain(struct buf *out)
{
	buf_printf(out,
		   "Over a run of %d s or more, two threads of one core are each at least %g%% "
		   "busy with no queue, while no thread of another core in the "
		   "partition is over %g%% busy. It is ranked at %g%% of their time.",
		   LEAST_SECONDS, 100 * LEAST_BUSY, 100 * CORE_MOST_BUSY, 100 * LOST_SHARE);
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

/* How many CPUs of its core were so busy, with no queue. */
static uint32_t count_in_core(const struct rule_input *input, const struct cpu_activity *cpu,
			      double least, double most)
{
	const struct span *core = cpu->busy >= least && cpu->busy <= most ? core_of(cpu) : NULL;
	uint32_t count = 0;

	for (size_t i = 0; core && i < input->cpus.len; i++) {
		const struct cpu_activity *other = &input->cpus.at[i];

		count += cpuset_has(&core->cpus, other->cpu) && other->busy >= least &&
			 other->busy <= most && other->waiting < QUEUE_WAITING;
	}
	return count;
}

static bool shares_its_core(const struct rule_input *input, const struct cpu_activity *cpu)
{
	/* The balancer needs some time to part two running tasks, so one step shows nothing. */
	return !input->is_step && input->seconds >= LEAST_SECONDS && cpu->waiting < QUEUE_WAITING &&
	       count_in_core(input, cpu, LEAST_BUSY, 1) > 1;
}

static bool has_idle_core(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return core_of(cpu) && count_in_core(input, cpu, 0, CORE_MOST_BUSY) == core_of(cpu)->count;
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group anywhere = cpu_group_where(input, shares_its_core);
	AUTO_GROUP struct cpu_group idle = cpu_group_beside(input, &anywhere, has_idle_core);
	AUTO_GROUP struct cpu_group sharing = cpu_group_beside(input, &idle, shares_its_core);

	if (!sharing.cpus.len)
		return false;
	finding_begin(finding, &sharing,
		      LOST_SHARE * fmin(sharing.busy, (double)idle.cpus.len) * rule_input_ns(input),
		      " stayed busy as SMT siblings, while whole cores idled: ");
	cpuset_put_phrase(&finding->evidence, &idle.set);
	buf_putc(&finding->evidence, '.');
	conclude_on_affinity(
		finding, input, &sharing, &idle,
		"See --by thread for their allowed CPUs, and --by level for failed pulls.");
	return true;
}

const struct rule shared_cores_rule = {
	.code = "shared-cores",
	.summary = "Busy tasks share a core while other cores idle.",
	.explain = explain,
	.false_alarms = "Threads that share data can gain from sharing a core. A virtual machine's "
			"siblings need not be the host's.",
	.check = check,
	.advise = advise_on_affinity,
};
