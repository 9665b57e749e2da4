#include <math.h>

#include "lib/human.h"
#include "parse/sources/topology.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define LEAST_TAKEN 0.005
#define LEAST_TAKEN_MS 10
#define INTERRUPTS_A_SECOND 50
#define FEWEST_INTERRUPTS 50
/* The tick, with room for the timers that the kernel adds to it. */
#define TICKS_ALLOWED 2
/* Each wake-up of the CPU's own tasks may take a timer and an IPI. */
#define INTERRUPTS_A_SLICE 2
/* A rough cost of an interrupt. It only ranks the finding, and is never shown as measured. */
#define INTERRUPT_NS 5e3
/* For an intruder that was not sampled. */
#define POLLER_LEAST_BUSY 0.9
#define POLLER_LEAST_WAITING 0.01
#define POLLER_MOST_WAITING 0.5
#define POLLER_SLICES_A_SECOND 4

static void explain(struct buf *out)
{
	buf_printf(out,
		   "On a CPU with no domains, or with nohz_full, intruders run for %g%% of the "
		   "time and %d ms in all. The CPU's owner is the "
		   "workload, or else the program that ran most there; every other task is an "
		   "intruder. ",
		   100 * LEAST_TAKEN, LEAST_TAKEN_MS);
	buf_printf(out,
		   "Or it takes %d interrupts a second and %d in all, beyond %d times HZ of the "
		   "timer's unless it has nohz_full, and beyond %d timers and IPIs "
		   "for each slice of the owner's. They are ranked at %g us each. ",
		   INTERRUPTS_A_SECOND, FEWEST_INTERRUPTS, TICKS_ALLOWED, INTERRUPTS_A_SLICE,
		   INTERRUPT_NS / 1000);
	buf_printf(out,
		   "An intruder that was not sampled is inferred if the CPU is %g%% busy with one "
		   "thread, and has %d slices a second and %g "
		   "to %g tasks waiting; but not if that thread is real-time and the CPU idled for "
		   "half of its waiting.",
		   100 * POLLER_LEAST_BUSY, POLLER_SLICES_A_SECOND, POLLER_LEAST_WAITING,
		   POLLER_MOST_WAITING);
}

struct disturbance {
	struct party_tally owners, intruders, interrupts;
	struct cpuset cpus;
	double owner_wait_ns;
	double unsampled_slices;
	bool tick_goes_on; /* in spite of nohz_full */
};

static bool has_nohz_full(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return cpuset_has(&run_topology(input->view->account->info)->lists[LIST_NOHZ_FULL],
			  cpu->cpu);
}

static bool is_isolated(const struct rule_input *input, const struct cpu_activity *cpu)
{
	return (cpu->isolated && !rule_input_is_uniprocessor(input)) || has_nohz_full(input, cpu);
}

/* Of tasks that ran about as much, the workload's is taken, or else the one that was seen first. */
static const struct task_activity *find_owner(const struct rule_input *input,
					      const struct cpu_activity *cpu)
{
	const struct task_activity *owner = NULL;
	double most_ns = 0;

	vec_for_each(task, &input->tasks)
		if (task_is_only_on(task, cpu->cpu) && !task->of_kernel && !task->is_recorder)
			most_ns = fmax(most_ns, task->ran_ns);
	vec_for_each(task, &input->tasks) {
		if (!task_is_only_on(task, cpu->cpu) || task->of_kernel || task->is_recorder ||
		    task->ran_ns < most_ns / 4)
			continue;
		if (task->in_workload
			    ? !owner || !owner->in_workload || task->ran_ns > owner->ran_ns
			    : !owner && task->ran_ns >= most_ns / 2)
			owner = task;
	}
	return owner;
}

/* A command's own children are intruders too, if they are another program. */
static bool is_of_owner(const struct task_activity *task, const struct task_activity *owner)
{
	return owner && (task->pid == owner->pid ||
			 (streq(task->process, owner->process) && task->cgroup == owner->cgroup &&
			  task->in_workload == owner->in_workload));
}

static bool add_interrupts(const struct rule_input *input, const struct cpu_activity *cpu,
			   double own_slices, struct disturbance *found)
{
	const struct selection selection = view_selection(input->view);
	const uint32_t hz = input->view->account->hz ? input->view->account->hz : HIGHEST_HZ;
	const double ticks = has_nohz_full(input, cpu) ? 0 : TICKS_ALLOWED * hz * input->seconds;
	double allowed[NR_INTERRUPT_KINDS] = {
		[INTERRUPT_TIMER] = ticks + INTERRUPTS_A_SLICE * own_slices,
		[INTERRUPT_IPI] = INTERRUPTS_A_SLICE * own_slices,
		[INTERRUPT_SOFTIRQ] = INFINITY,
	};
	AUTO_INTERRUPTS struct interrupts list = { 0 };
	AUTO_CPUSET struct cpuset one = { 0 };
	double excess[NR_INTERRUPT_KINDS] = { 0 }, total = 0;

	cpuset_add(&one, cpu->cpu);
	interrupts_list(&list, &selection, &one);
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
			party_tally_add(&found->interrupts, interrupt->number,
					party_of_interrupt(interrupt));
	return true;
}

/* Only sched_rt_runtime_us keeps a real-time thread waiting while its CPU idles. */
static bool looks_rt_throttled(const struct rule_input *input, const struct cpu_activity *cpu,
			       const struct task_activity *owner)
{
	return policy_is_real_time(owner->policy) &&
	       (1 - cpu->busy) * rule_input_ns(input) >= owner->wait_ns / 2;
}

static bool has_unsampled_intruder(const struct rule_input *input, const struct cpu_activity *cpu,
				   const struct task_activity *owner, size_t own_threads)
{
	return owner && own_threads == 1 && cpu->busy >= POLLER_LEAST_BUSY &&
	       cpu->waiting < POLLER_MOST_WAITING &&
	       owner->wait_ns >= POLLER_LEAST_WAITING * rule_input_ns(input) &&
	       cpu_slices(cpu) >= POLLER_SLICES_A_SECOND * input->seconds &&
	       cpu_slices(cpu) >= 1.5 * owner->slices && !looks_rt_throttled(input, cpu, owner);
}

static void check_cpu(const struct rule_input *input, const struct cpu_activity *cpu,
		      struct disturbance *found)
{
	const struct task_activity *owner = find_owner(input, cpu);
	double taken_ns = 0, own_slices = 0;
	size_t own_threads = 0;
	bool intruded, disturbed;

	vec_for_each(task, &input->tasks) {
		if (!task_is_only_on(task, cpu->cpu))
			continue;
		taken_ns += is_of_owner(task, owner) ? 0 : task->ran_ns;
		own_slices += is_of_owner(task, owner) ? task->slices : 0;
		own_threads += is_of_owner(task, owner) &&
			       task->ran_ns >= LEAST_TAKEN * rule_input_ns(input);
	}
	intruded = taken_ns >= fmax(LEAST_TAKEN * rule_input_ns(input), LEAST_TAKEN_MS * NS_PER_MS);
	vec_for_each(task, &input->tasks)
		if (intruded && task_is_only_on(task, cpu->cpu) && !is_of_owner(task, owner))
			party_tally_add(&found->intruders, task->process_key,
					party_of_process(task, task->ran_ns));
	/* Without every task, the wake-ups that are the owner's cannot be told from the rest. */
	disturbed = add_interrupts(input, cpu,
				   input->has_all_tasks ? own_slices
							: fmax(own_slices, cpu_slices(cpu)),
				   found) ||
		    intruded;
	if (!intruded && has_unsampled_intruder(input, cpu, owner, own_threads)) {
		found->unsampled_slices += cpu_slices(cpu) - own_slices;
		disturbed = true;
	}
	if (!disturbed)
		return;
	cpuset_add(&found->cpus, cpu->cpu);
	if (owner)
		party_tally_add(&found->owners, owner->number,
				party_of_thread(owner, owner->wait_ns));
}

static void put_culprits(struct finding *finding, struct disturbance *found)
{
	struct buf *cause = &finding->cause;
	size_t named = party_tally_take(&found->intruders, PARTIES_NAMED, &finding->culprits);

	finding->basis = BASIS_MEASURED;
	finding->advice =
		named ? "Move them off it, with taskset or a cpuset."
		: found->tick_goes_on
			? "Its tick does not stop; the timer:tick_stop tracepoint says why."
			: "Move them off it; --by interrupt -C shows them all.";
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
		finding_conclude(finding, BASIS_INFERRED,
				 "Record with --tasks all and a smaller -I to name them.",
				 "tasks that were not sampled had %s slices there.",
				 human_whole(found->unsampled_slices).text);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	struct disturbance found = { 0 };
	AUTO_GROUP struct cpu_group disturbed = { 0 };
	size_t named;

	vec_for_each(cpu, &input->cpus) {
		if (is_isolated(input, cpu))
			check_cpu(input, cpu, &found);
		if (cpuset_has(&found.cpus, cpu->cpu))
			cpu_group_add(&disturbed, cpu);
	}
	if (disturbed.cpus.len) {
		finding_begin(finding, &disturbed,
			      fmax(found.owners.total, found.intruders.total) +
				      found.interrupts.total * INTERRUPT_NS);
		finding->explained_ns = found.intruders.total > 0 || found.unsampled_slices > 0
						? disturbed.wait_ns
						: 0;
		buf_printf(&finding->evidence, " %s isolated, but not quiet.",
			   disturbed.cpus.len == 1 ? "is" : "are");
		named = party_tally_take(&found.owners, PARTIES_NAMED, &finding->victims);
		if (named) {
			buf_putc(&finding->evidence, ' ');
			put_parties(&finding->evidence, &finding->victims, named, 0);
			buf_printf(&finding->evidence, " waited %s there.",
				   human_time(found.owners.total).text);
		} else if (found.owners.all.len) {
			*vec_add(&finding->victims) = found.owners.all.at[0];
		}
		put_culprits(finding, &found);
	}
	party_tally_free(&found.owners);
	party_tally_free(&found.intruders);
	party_tally_free(&found.interrupts);
	cpuset_free(&found.cpus);
	return disturbed.cpus.len;
}

const struct rule disturbed_isolated_rule = {
	.code = "disturbed-isolated",
	.summary = "Other tasks or interrupts run on an isolated CPU.",
	.explain = explain,
	.false_alarms = "Two programs may share the CPU by design, and a device's interrupts may "
			"be the owner's own. A command that "
			"starts on an isolated CPU runs its shell there too.",
	.check = check,
};
