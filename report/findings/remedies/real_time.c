#include "report/findings/remedies/real_time.h"

#include <inttypes.h>
#include <math.h>

#include "lib/human.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/remedies/task_commands.h"

#define HIGHEST_PRIORITY 99
/* Admission control keeps some of each CPU for other tasks. */
#define MOST_RESERVED 0.9
/* A thread that overruns may skip periods, so its demand is low. */
#define RUNTIME_HEADROOM 1.5
#define LEAST_RUNTIME_FACTOR 2
/* A remedy leaves other tasks this part of the time that was kept for them. */
#define KEPT_PARTS 5

static bool is_on_isolated(const struct rule_input *input, const struct cpuset *cpus)
{
	vec_for_each(cpu, &input->cpus)
		if (cpuset_has(cpus, cpu->cpu) && cpu_is_set_apart(input, cpu))
			return true;
	return false;
}

/* Moves those that were pinned to the finding's CPUs. */
static bool move_apart(struct finding *finding, const struct rule_input *input,
		       const struct party_tally *parties)
{
	const struct account *account = input->view->account;
	AUTO_CPUSET struct cpuset room = { 0 };
	AUTO_BUF struct buf phrase = { 0 };

	find_cpus_with_room(input, &finding->cpus, ROOM_NEAR, &room);
	for (size_t i = 0; i < MIN(party_tally_count(parties), PARTIES_NAMED); i++) {
		const struct party now = party_now(account, &parties->all.at[i]);
		const bool is_confined = now.allowed && !cpuset_empty(&room) &&
					 !cpuset_intersects(&room, &now.allowed->cpus);

		if (!(is_confined && command_move(&finding->remedy, account, &now, &room)) && !i)
			return false;
	}
	if (!finding->remedy.commands.len)
		return false;
	party_put(&phrase, parties->all.at);
	buf_puts(&phrase, " to ");
	cpuset_put_phrase(&phrase, &room);
	remedy_advise(&finding->remedy, "Move %s, which had room.", buf_str(&phrase));
	return true;
}

/* The thread "irq/24-eth0" runs where its interrupt comes. */
static bool move_threaded_interrupt(struct finding *finding, const struct rule_input *input,
				    const struct party *holder)
{
	struct party interrupt = { PARTY_INTERRUPT, .description = "" };
	struct substr name = substr_of(holder->name);
	AUTO_CPUSET struct cpuset room = { 0 };

	if (!holder->of_kernel || !substr_skip(&name, "irq/"))
		return false;
	name = substr_cut(&name, '-');
	memcpy(interrupt.name, name.at, name.len);
	find_cpus_with_room(input, &finding->cpus, ROOM_NEAR, &room);
	if (!command_move_interrupt(&finding->remedy, &interrupt, &room))
		return false;
	remedy_advise(&finding->remedy, "Move its interrupt to CPUs with room.");
	return true;
}

static bool raise_victim(struct remedy *remedy, const struct account *account,
			 const struct party *victim, const struct party_tally *holders)
{
	int highest = 0;

	for (size_t i = 0; i < party_tally_count(holders); i++)
		highest = MAX(highest, holders->all.at[i].policy == POLICY_DEADLINE
					       ? HIGHEST_PRIORITY
					       : holders->all.at[i].priority);
	if (!policy_has_rt_priority(victim->policy) || !victim->tid || highest >= HIGHEST_PRIORITY)
		return false;
	if (victim->priority > highest)
		remedy_advise(remedy, "It has the higher priority now.");
	else if (command_chrt(remedy, account, victim,
			      victim->policy == POLICY_RR ? "--rr" : "--fifo", highest + 1))
		remedy_advise(remedy, "If it is the more urgent, give it the higher priority.");
	return true;
}

static bool demote_holders(struct remedy *remedy, const struct account *account,
			   const struct party_tally *holders)
{
	for (size_t i = 0; i < MIN(party_tally_count(holders), PARTIES_NAMED); i++) {
		const struct party now = party_now(account, &holders->all.at[i]);

		if (now.tid && policy_is_real_time(now.policy) && !now.of_kernel)
			command_chrt(remedy, account, &now, "--other", 0);
	}
	if (remedy->commands.len)
		remedy_advise(remedy,
			      "Make the holder sleep more, or take its real-time policy away.");
	return remedy->commands.len;
}

void advise_on_real_time_holder(struct finding *finding, const struct rule_input *input,
				const struct waiters *waiters)
{
	const struct account *account = input->view->account;
	const struct party holder = party_now(account, waiters->holders.all.at);
	const struct party victim = waiters->victims.all.len
					    ? party_now(account, waiters->victims.all.at)
					    : (struct party){ 0 };
	struct remedy *remedy = &finding->remedy;

	if (holder.tid && !policy_is_real_time(holder.policy)) {
		remedy_advise(remedy, "The holder is no longer real-time.");
		return;
	}
	if (move_threaded_interrupt(finding, input, &holder))
		return;
	/* The workload keeps an isolated CPU. */
	if (victim.in_workload && is_on_isolated(input, &finding->cpus)
		    ? move_apart(finding, input, &waiters->holders)
		    : move_apart(finding, input, &waiters->victims))
		return;
	if (is_per_cpu_kthread(&victim))
		remedy_advise(remedy, "A per-CPU kernel thread cannot be moved.");
	if (raise_victim(remedy, account, &victim, &waiters->holders) ||
	    demote_holders(remedy, account, &waiters->holders))
		return;
	if (holder.of_kernel)
		remedy_advise(remedy, "No setting would help; perf top -C shows what that kernel "
				      "thread does.");
	else if (run_has_all_tasks(account->info))
		remedy_advise(remedy, "The holder has exited; next time, start it on other CPUs or "
				      "without its real-time policy.");
	else
		remedy_advise(remedy, "Record with --tasks all for a command.");
}

/* 0 unless it was recorded as one number for all CPUs. */
static uint64_t setting_number(const struct run_info *info, const char *name)
{
	const char *value = run_info_setting(info, name);
	uint64_t number;

	return value && substr_to_u64(substr_of(value), &number) ? number : 0;
}

static void conclude_on_fair_server(struct finding *finding, const struct run_info *info)
{
	const uint64_t runtime_ns = setting_number(info, "sched/fair_server/runtime");
	const uint64_t period_ns = setting_number(info, "sched/fair_server/period");

	finding_conclude(finding, BASIS_MEASURED, "Keep fair tasks off its CPU",
			 "the fair server stopped it to run fair tasks");
	if (runtime_ns && period_ns)
		buf_printf(&finding->cause,
			   " (sched/fair_server/runtime is %" PRIu64 " of %" PRIu64 ")", runtime_ns,
			   period_ns);
	buf_putc(&finding->cause, '.');
	buf_puts(&finding->remedy.advice, runtime_ns ? ", or give them less." : ".");
	cpuset_for_each(cpu, &finding->cpus)
		if (runtime_ns)
			remedy_add_command(&finding->remedy,
					   "echo %" PRIu64
					   " > /sys/kernel/debug/sched/fair_server/cpu%u/runtime",
					   runtime_ns / KEPT_PARTS, cpu);
}

void conclude_on_real_time_budget(struct finding *finding, const struct rule_input *input)
{
	const struct run_info *info = input->view->account->info;
	const uint64_t runtime_us = setting_number(info, "kernel.sched_rt_runtime_us");
	const uint64_t period_us = setting_number(info, "kernel.sched_rt_period_us");

	if (kernel_version(info->kernel) >= KERNEL_VERSION(6, 12) ||
	    run_info_setting(info, "sched/fair_server/runtime")) {
		conclude_on_fair_server(finding, info);
	} else if (runtime_us && runtime_us < period_us) {
		finding_conclude(finding, BASIS_MEASURED,
				 "Make it sleep more, or keep less time for other tasks.",
				 "real-time throttling stopped it: kernel.sched_rt_runtime_us is "
				 "%" PRIu64 " of %" PRIu64 ".",
				 runtime_us, period_us);
		remedy_add_command(&finding->remedy,
				   "sysctl -w kernel.sched_rt_runtime_us=%" PRIu64,
				   period_us - (period_us - runtime_us) / KEPT_PARTS);
	} else {
		finding_conclude(finding, BASIS_MEASURED,
				 "Make it sleep more, or look at its cgroup's cpu.rt_runtime_us.",
				 "real-time throttling stopped it.");
	}
}

void advise_on_deadline_runtime(struct finding *finding, const struct rule_input *input,
				const struct party *thread)
{
	const struct selection selection = view_selection(input->view);
	const struct party now = party_now(selection.account, thread);
	const double period_ns = (double)thread->period_ns, old_ns = (double)thread->runtime_ns;
	const double demand = demand_of_deadline_thread(input->demands, &selection, thread->tid);
	/* Two digits of its period are enough. */
	const double runtime_ns = period_ns / 100 *
				  fmin(ceil(100 * fmax(RUNTIME_HEADROOM * demand,
						       LEAST_RUNTIME_FACTOR * old_ns / period_ns)),
				       100 * MOST_RESERVED);
	struct remedy *remedy = &finding->remedy;
	AUTO_FREE char *options = xasprintf("--deadline -T %.0f -P %.0f", runtime_ns, period_ns);

	if (!thread->period_ns) {
		remedy_advise(remedy, "Raise its runtime; chrt -p shows it.");
	} else if (runtime_ns <= old_ns) {
		remedy_advise(remedy,
			      "No setting would help: it needs more than a CPU can reserve.");
	} else if (now.tid != thread->tid) {
		remedy_advise(remedy, "It has exited; next time, give it %s.",
			      human_time(runtime_ns).text);
	} else if (now.policy != POLICY_DEADLINE || now.runtime_ns != thread->runtime_ns) {
		remedy_advise(remedy, "That has been changed since.");
	} else {
		remedy_advise(remedy, "Give it %s.", human_time(runtime_ns).text);
		command_chrt(remedy, selection.account, &now, options, 0);
	}
}
