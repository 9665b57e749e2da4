#include "report/findings/evidence.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/rule.h"

#define LEAST_SHARE 0.2
#define LEAST_MS 150

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU spends %g%% of the time, and %d ms in all, in interrupts and softirqs; "
		   "or they cause most of a queue on it. "
		   "The most frequent of them are named, "
		   "but the tick's only if there are no others.",
		   100 * LEAST_SHARE, LEAST_MS);
}

static bool is_of_tick(const struct rule_input *input, const struct interrupt *interrupt)
{
	const double ticks = (double)cpuset_count(&interrupt->cpus) * input->seconds *
			     MAX(input->view->account->hz, NOMINAL_HZ);
	const bool may_be = interrupt_kind_of(interrupt) == INTERRUPT_TIMER ||
			    streq(interrupt->name, "TIMER") || streq(interrupt->name, "SCHED") ||
			    streq(interrupt->name, "RCU");

	return may_be && (double)interrupt->count <= 2 * ticks;
}

static size_t name_interrupts(const struct rule_input *input, struct finding *finding)
{
	const struct selection selection = view_selection(input->view);
	AUTO_TALLY struct party_tally usual = { 0 }, others = { 0 };
	AUTO_INTERRUPTS struct interrupts list = { 0 };

	interrupts_list(&list, &selection, &finding->cpus);
	vec_for_each(interrupt, &list)
		party_tally_add(is_of_tick(input, interrupt) ? &usual : &others,
				party_of_interrupt(interrupt), (double)interrupt->count);
	return party_tally_take(others.total >= usual.total / 10 ? &others : &usual, PARTIES_NAMED,
				&finding->culprits);
}

static bool is_loaded(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double ns =
		time_part_ns(&cpu->scope, TIME_IRQ) + time_part_ns(&cpu->scope, TIME_SOFTIRQ);

	return ns >= fmax(LEAST_SHARE * rule_input_ns(input), LEAST_MS * NS_PER_MS) ||
	       (cpu_waits_for_interrupts(cpu) && ns >= time_part_ns(&cpu->scope, TIME_STEAL));
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group loaded = cpu_group_where(input, is_loaded);
	const double hard_ns = time_part_ns(&loaded.scope, TIME_IRQ);
	const double soft_ns = time_part_ns(&loaded.scope, TIME_SOFTIRQ);

	if (!loaded.cpus.len)
		return false;
	finding_begin(finding, &loaded, hard_ns + soft_ns,
		      " spent %s of the time in interrupts (%s) and softirqs (%s).",
		      human_percent(100 * (hard_ns + soft_ns) / rule_input_ns(input) /
				    (double)loaded.cpus.len)
			      .text,
		      human_time(hard_ns).text, human_time(soft_ns).text);
	name_runners(finding, input, &loaded, &finding->victims);
	if (!name_interrupts(input, finding)) {
		finding_conclude(finding, BASIS_UNKNOWN, "See /proc/interrupts and /proc/softirqs.",
				 "the input has no counts of interrupts for that time.");
		return true;
	}
	finding_conclude(finding, BASIS_MEASURED, NULL, "chiefly ");
	vec_for_each(party, &finding->culprits) {
		party_put(&finding->cause, party);
		buf_printf(&finding->cause, " (%s times)%s", human_whole(party->amount).text,
			   party == vec_last(&finding->culprits) ? "." : ", ");
	}
	return true;
}

static void advise(const struct rule_input *input, struct finding *finding)
{
	AUTO_CPUSET struct cpuset room = { 0 };
	bool has_network = false;

	if (finding->victims.len)
		find_cpus_with_room(input, &finding->cpus, ROOM_NEAR, &room);
	vec_for_each(culprit, &finding->culprits) {
		command_move_interrupt(&finding->remedy, culprit, &room);
		has_network |= streq(culprit->name, "NET_RX");
	}
	if (finding->remedy.commands.len)
		remedy_advise(&finding->remedy, "Move them to CPUs with room.");
	else if (has_network)
		remedy_advise(&finding->remedy, "RPS can spread the packets over more CPUs.");
	else if (finding->culprits.len)
		remedy_advise(&finding->remedy,
			      "No setting moves those; perf top -C shows their work.");
}

const struct rule interrupt_load_rule = {
	.code = "interrupt-load",
	.summary = "Interrupts and softirqs take much of a CPU.",
	.explain = explain,
	.false_alarms = "The CPU may be set aside for them, and loopback traffic is the sender's "
			"own work. The kernel does not time "
			"each interrupt, so the most frequent need not be the most costly.",
	.check = check,
	.advise = advise,
};
