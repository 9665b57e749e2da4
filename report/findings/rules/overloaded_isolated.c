#include "report/findings/evidence.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/remedies/task_commands.h"
#include "report/findings/rule.h"

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_puts(out,
		 " It has no domains, on a machine with other CPUs. Kernel threads do not count.");
}

/* The CPUs are the workload's if it is there, and else those of the program that ran most. */
static bool is_intruder(const struct party *task, const struct party *owner)
{
	if (task->of_kernel || task->is_recorder || (task->pid && task->pid == owner->pid))
		return false;
	return owner->in_workload
		       ? !task->in_workload
		       : !streq(process_of_party(*task).name, process_of_party(*owner).name);
}

static bool move_intruders(struct finding *finding, const struct rule_input *input,
			   const struct waiters *waiters)
{
	const struct party_tally *const sides[] = { &waiters->victims, &waiters->holders };
	AUTO_GROUP struct cpu_group cpus = cpu_group_of(input, &finding->cpus);
	AUTO_CPUSET struct cpuset housekeeping = { 0 };
	struct parties runners = { 0 };
	const struct party *owner = list_runners(input, &cpus, &runners) ? runners.at : NULL;

	find_cpus_with_room(input, &finding->cpus, ROOM_HOUSEKEEPING, &housekeeping);
	array_for_each(side, sides)
		if ((*side)->all.len && (*side)->all.at->in_workload)
			owner = (*side)->all.at;
	array_for_each(side, sides)
		for (size_t i = 0; owner && i < MIN(party_tally_count(*side), PARTIES_NAMED); i++)
			if (!cpuset_empty(&housekeeping) && is_intruder(&(*side)->all.at[i], owner))
				command_move(&finding->remedy, input->view->account,
					     &(*side)->all.at[i], &housekeeping);
	if (owner && finding->remedy.commands.len)
		remedy_advise(&finding->remedy, "Keep %s there, and move the others off.",
			      process_of_party(*owner).name);
	vec_free(&runners);
	return finding->remedy.commands.len;
}

/* As many stay as there are CPUs, from those that waited most. Gives how many others found none. */
static size_t spread(struct finding *finding, const struct account *account,
		     const struct party_tally *victims, const struct cpuset *room)
{
	const size_t count = party_tally_count(victims);
	size_t left = minus_or_zero(count, cpuset_count(&finding->cpus));
	uint32_t cpu = cpuset_next(room, 0);

	for (size_t i = count; left && cpu != NO_CPU && i--;) {
		const struct party now = party_now(account, &victims->all.at[i]);

		if (now.tid == victims->all.at[i].tid &&
		    command_pin(&finding->remedy, account, &now, cpu)) {
			cpu = cpuset_next(room, cpu + 1);
			left--;
		}
	}
	return left;
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	AUTO_CPUSET struct cpuset room = { 0 };
	size_t left;

	put_queue(finding, waiters, input->view, ", with no domains,", "");
	put_holders(finding, waiters);
	finding_conclude(finding, BASIS_MEASURED, NULL,
			 "nothing spreads tasks over isolated CPUs.");
	if (move_intruders(finding, input, waiters))
		return;
	find_cpus_with_room(input, &finding->cpus, ROOM_ISOLATED, &room);
	left = spread(finding, input->view->account, &waiters->victims, &room);
	remedy_advise(&finding->remedy, "Each thread needs a CPU of its own%s",
		      cpuset_empty(&room) || (left && finding->remedy.commands.len)
			      ? ", and too few isolated CPUs are free: isolate more."
			      : ".");
}

const struct rule overloaded_isolated_rule = {
	.code = "overloaded-isolated",
	.summary = "Tasks queue on a CPU that is never balanced.",
	.explain = explain,
	.false_alarms = "Several threads may share an isolated CPU by design.",
	.needs_waiting = true,
	.describe = describe,
};
