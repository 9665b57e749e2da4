#include "parse/sources/topology.h"
#include "report/findings/evidence.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/remedies/task_commands.h"
#include "report/findings/rule.h"

#define LEAST_TAKEN 0.005
#define LEAST_TAKEN_MS 10
#define INTERRUPTS_A_SECOND 50
#define FEWEST_INTERRUPTS 50
/* The tick, with room for the timers that the kernel adds to it. */
#define TICKS_ALLOWED 2
/* Each wake-up on the CPU may take a timer and an IPI. */
#define INTERRUPTS_A_SLICE 2
/* A rough cost of an interrupt. It only ranks the finding. */
#define INTERRUPT_NS 5e3
/* For an intruder that was not sampled. */
#define POLLER_LEAST_BUSY 0.9

static void explain(struct buf *out)
{
	buf_printf(out,
		   "On a CPU with no domains, or with nohz_full, intruders run for %g%% of the "
		   "time and %d ms in all. The CPU's owner is the workload, or else the program "
		   "that ran most there; every other task is an intruder. ",
		   100 * LEAST_TAKEN, LEAST_TAKEN_MS);
	buf_printf(out,
		   "Or it takes %d interrupts a second and %d in all, beyond %d times HZ of the "
		   "timer's unless it has nohz_full, and beyond %d timers and IPIs for each slice. "
		   "They are ranked at %g us each. ",
		   INTERRUPTS_A_SECOND, FEWEST_INTERRUPTS, TICKS_ALLOWED, INTERRUPTS_A_SLICE,
		   INTERRUPT_NS / 1000);
	buf_printf(out,
		   "An intruder that was not sampled is inferred if the CPU is %g%% busy, and its "
		   "owner waits as long, mostly for an unknown cause.",
		   100 * POLLER_LEAST_BUSY);
}

struct disturbance {
	struct party_tally owners, intruders, interrupts;
	bool tick_goes_on; /* in spite of nohz_full */
};

/* Of one CPU. */
struct owner {
	const struct party *party; /* NULL if no task was seen there */
	double wait_ns, unknown_ns;
};

static bool has_nohz_full(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return cpuset_has(&run_topology(input->view->account->info)->lists[LIST_NOHZ_FULL],
			  cpu->cpu);
}

static void add_run(void *runners, const struct wait_part *run)
{
	if (run->holder)
		party_tally_add(runners, process_of_party(*run->holder), run->ns);
}

/* The workload, if it ran a quarter as much as the first of the runners; or else the first. */
static const struct party *find_owner(const struct parties *runners)
{
	const struct party *owner = NULL;

	vec_for_each(runner, runners)
		if (!runner->of_kernel && !runner->is_recorder &&
		    (!owner || (!owner->in_workload && runner->in_workload &&
				runner->amount >= owner->amount / 4)))
			owner = runner;
	return owner;
}

/* A command's own children are intruders too, if they are another program. */
static bool is_of_owner(struct party task, const struct party *owner)
{
	task = process_of_party(task);
	return owner && ((task.pid && task.pid == owner->pid) ||
			 (streq(task.name, owner->name) && task.cgroup == owner->cgroup &&
			  task.in_workload == owner->in_workload));
}

static void add_wait(void *context, const struct wait_part *part)
{
	struct owner *owner = context;

	if (!part->victim || !is_of_owner(part->victim->party, owner->party))
		return;
	owner->wait_ns += part->ns;
	owner->unknown_ns += part->cause == CAUSE_UNKNOWN ? part->ns : 0;
}

static bool add_interrupts(const struct rule_input *input, const struct selection *selection,
			   const struct cpu_activity *cpu, struct disturbance *found)
{
	const uint32_t hz = input->view->account->hz ? input->view->account->hz : HIGHEST_HZ;
	const double ticks = has_nohz_full(input, cpu) ? 0 : TICKS_ALLOWED * hz * input->seconds;
	const double for_slices =
		INTERRUPTS_A_SLICE * fmax(cpu_waiting_count(cpu, THREAD_SLICES), 0);
	const double allowed[NR_INTERRUPT_KINDS] = {
		[INTERRUPT_TIMER] = ticks + for_slices,
		[INTERRUPT_IPI] = for_slices,
		[INTERRUPT_SOFTIRQ] = INFINITY,
	};
	AUTO_INTERRUPTS struct interrupts list = { 0 };
	double excess[NR_INTERRUPT_KINDS] = { 0 }, total = 0;

	interrupts_list(&list, selection, selection->filter);
	vec_for_each(interrupt, &list)
		excess[interrupt_kind_of(interrupt)] += (double)interrupt->count;
	for (size_t kind = 0; kind < NR_INTERRUPT_KINDS; kind++) {
		excess[kind] = fmax(excess[kind] - allowed[kind], 0);
		total += excess[kind];
	}
	if (total < fmax(FEWEST_INTERRUPTS, INTERRUPTS_A_SECOND * input->seconds))
		return false;
	found->tick_goes_on |= has_nohz_full(input, cpu) && excess[INTERRUPT_TIMER] > total / 2;
	vec_for_each(interrupt, &list)
		if (excess[interrupt_kind_of(interrupt)] > 0)
			party_tally_add(&found->interrupts, party_of_interrupt(interrupt),
					(double)interrupt->count);
	return true;
}

static bool is_disturbed(const struct rule_input *input, const struct cpu_activity *cpu,
			 struct disturbance *found)
{
	const double least_ns =
		fmax(LEAST_TAKEN * rule_input_ns(input), LEAST_TAKEN_MS * NS_PER_MS);
	struct selection selection = view_selection(input->view);
	AUTO_TALLY struct party_tally runners = { 0 };
	AUTO_CPUSET struct cpuset one = { 0 };
	struct owner owner = { 0 };
	double taken_ns = 0;

	cpuset_add(&one, cpu->cpu);
	selection.filter = &one;
	waiting_visit_runs(&selection, &one, add_run, &runners);
	party_tally_rank(&runners);
	owner.party = find_owner(&runners.all);
	waiting_visit_parts(&selection, add_wait, &owner);
	vec_for_each(runner, &runners.all)
		taken_ns += is_of_owner(*runner, owner.party) ? 0 : runner->amount;
	vec_for_each(runner, &runners.all)
		if (taken_ns >= least_ns && !is_of_owner(*runner, owner.party))
			party_tally_add(&found->intruders, *runner, runner->amount);
	if (!add_interrupts(input, &selection, cpu, found) && taken_ns < least_ns &&
	    !(cpu->busy >= POLLER_LEAST_BUSY &&
	      owner.unknown_ns >= fmax(least_ns, owner.wait_ns / 2)))
		return false;
	if (owner.party)
		party_tally_add(&found->owners, *owner.party, owner.wait_ns);
	return true;
}

static void put_culprits(struct finding *finding, const struct rule_input *input,
			 struct disturbance *found)
{
	struct buf *cause = &finding->cause;
	size_t named = party_tally_take(&found->intruders, PARTIES_NAMED, &finding->culprits);

	/* Sampling shows only a thread's last CPU in each interval. */
	finding->basis = named ? waiting_basis(input->view->account) : BASIS_MEASURED;
	if (found->tick_goes_on)
		remedy_advise(&finding->remedy,
			      "Its tick does not stop; the timer:tick_stop tracepoint says why.");
	if (named) {
		put_parties(cause, &finding->culprits, named, 0);
		buf_printf(cause, " ran there for %s", human_time(found->intruders.total).text);
	}
	named = party_tally_take(&found->interrupts, PARTIES_NAMED, &finding->culprits);
	if (named) {
		buf_puts(cause, cause->len ? ", and " : "");
		put_parties(cause, &finding->culprits, named, 0);
		buf_printf(cause, " interrupted it %s times",
			   human_whole(found->interrupts.total).text);
	}
	if (cause->len)
		buf_putc(cause, '.');
	else
		finding_conclude(finding, BASIS_INFERRED, "'record --trace' names them.",
				 "tasks that were not sampled ran there.");
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	struct disturbance found = { 0 };
	size_t named;

	vec_for_each(cpu, &input->cpus)
		if (cpu_is_set_apart(input, cpu) && is_disturbed(input, cpu, &found))
			cpuset_add(&finding->cpus, cpu->cpu);
	if (cpuset_empty(&finding->cpus))
		return false;
	finding->stake_ns = fmax(found.owners.total, found.intruders.total) +
			    found.interrupts.total * INTERRUPT_NS;
	cpuset_put_phrase(&finding->evidence, &finding->cpus);
	buf_printf(&finding->evidence, " %s isolated, but not quiet.",
		   cpuset_count(&finding->cpus) == 1 ? "is" : "are");
	named = party_tally_take(&found.owners, PARTIES_NAMED, &finding->victims);
	if (named) {
		buf_putc(&finding->evidence, ' ');
		put_parties(&finding->evidence, &finding->victims, named, 0);
		buf_printf(&finding->evidence, " waited %s there.",
			   human_time(found.owners.total).text);
	} else if (found.owners.all.len) {
		*vec_add(&finding->victims) = found.owners.all.at[0];
	}
	put_culprits(finding, input, &found);
	party_tally_free(&found.owners);
	party_tally_free(&found.intruders);
	party_tally_free(&found.interrupts);
	return true;
}

static void advise_on_task(struct remedy *remedy, const struct account *account,
			   const struct party *task, const struct cpuset *housekeeping)
{
	const struct party now = party_now(account, task);

	if (is_per_cpu_kthread(&now))
		remedy_advise(
			remedy,
			"A per-CPU kernel thread cannot be moved; the "
			"workqueue:workqueue_queue_work tracepoint shows who wakes a kworker.");
	else if (task->is_recorder)
		remedy_advise(remedy, "Keep the recorder off it with taskset.");
	else if (!cpuset_empty(housekeeping) && command_move(remedy, account, task, housekeeping))
		remedy_advise(remedy, "Move them off it.");
	else if (now.of_kernel)
		remedy_advise(remedy,
			      "/sys/devices/virtual/workqueue/cpumask places unbound kworkers.");
	else if (!now.tid)
		remedy_advise(remedy, "Start such tasks on other CPUs.");
}

static void advise(const struct rule_input *input, struct finding *finding)
{
	AUTO_CPUSET struct cpuset housekeeping = { 0 };
	struct remedy *remedy = &finding->remedy;

	find_cpus_with_room(input, &finding->cpus, ROOM_HOUSEKEEPING, &housekeeping);
	vec_for_each(culprit, &finding->culprits) {
		if (culprit->kind != PARTY_INTERRUPT)
			advise_on_task(remedy, input->view->account, culprit, &housekeeping);
		else if (command_move_interrupt(remedy, culprit, &housekeeping))
			remedy_advise(remedy, "Move them off it.");
	}
	if (!remedy->advice.len && finding->culprits.len &&
	    finding->culprits.at->kind == PARTY_INTERRUPT)
		remedy_advise(remedy,
			      "No setting moves a timer or an IPI: find what asks for them.");
}

const struct rule disturbed_isolated_rule = {
	.code = "disturbed-isolated",
	.summary = "Other tasks or interrupts run on an isolated CPU.",
	.explain = explain,
	.false_alarms =
		"Two programs may share the CPU by design, and a device's interrupts may be the "
		"owner's own. A command that starts on an isolated CPU runs its shell there too.",
	.check = check,
	.advise = advise,
};
