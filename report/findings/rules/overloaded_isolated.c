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

/* The one that waited most on each CPU stays. Gives how many others found no CPU. */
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
