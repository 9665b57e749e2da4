#include <math.h>

#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/sources/threads/threads.h"
#include "report/tables/rows/waits.h"

#define LEAST_SECONDS 0.2
#define LEAST_TURN_MS 50
/* The fair server can cut a real-time thread's turns short, and still leave it nearly all the time.
 */
#define HOG_LEAST_SHARE 0.8
/* A poller delays per-CPU kernel threads by design, up to a point. */
#define KERNEL_LEAST_SECONDS 2
#define WAITS_CHECKED 10
/* For the first release's recordings. */
#define HELD_LEAST_BUSY 0.95
#define HELD_MOST_SLICES_A_SECOND 2

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A thread waits for %g s behind a real-time thread that runs for %d ms at a "
		   "time, or for %g%% of the time; only waiting in the intervals in which that "
		   "thread ran counts. Or it is runnable from sample to "
		   "sample for as long without a slice, on a busy CPU that no crowd of fair tasks "
		   "shares; a kernel thread, for %d s. "
		   "A thread outside the workload does not count if it is niced or SCHED_IDLE. ",
		   LEAST_SECONDS, LEAST_TURN_MS, 100 * HOG_LEAST_SHARE, KERNEL_LEAST_SECONDS);
	buf_printf(out,
		   "With a trace, one wait of %g s is enough, if one task ran for half of it. ",
		   LEAST_SECONDS);
	buf_printf(out,
		   "For a recording without task states it is inferred: none of the workload ran, "
		   "and each CPU that one of its threads "
		   "may use was %g%% busy with at most %d slices a second.",
		   100 * HELD_LEAST_BUSY, HELD_MOST_SLICES_A_SECOND);
}

static bool may_hold_cpu(const struct rule_input *input, const struct task_activity *task)
{
	if (policy_is_real_time(task->policy) &&
	    task->ran_ns >= HOG_LEAST_SHARE * rule_input_ns(input))
		return true;
	return task->ran_ns / fmax(task->slices, 1) >= LEAST_TURN_MS * NS_PER_MS;
}

/* Of two FIFO threads of one priority, the one that runs keeps the CPU. */
static bool keeps_off_cpu(const struct task_activity *holder, const struct task_activity *task)
{
	if (!policy_is_real_time(holder->policy) || task->policy == POLICY_DEADLINE)
		return false;
	return !policy_is_real_time(task->policy) || holder->policy == POLICY_DEADLINE ||
	       holder->priority >= task->priority;
}

/* A real-time thread, if there is one. Gives NULL if no thread ran for long at a time. */
static const struct task_activity *find_holder(const struct rule_input *input,
					       const struct cpu_activity *cpu)
{
	const struct task_activity *holder = NULL;

	cpu_for_each_task(task, cpu)
	{
		const int order = holder ? COMPARE(policy_is_real_time(task->policy),
						   policy_is_real_time(holder->policy))
					 : 1;

		if (may_hold_cpu(input, task) &&
		    (order > 0 || (!order && task->ran_ns > holder->ran_ns)))
			holder = task;
	}
	return holder;
}

static bool may_be_victim(const struct task_activity *task)
{
	if (task->in_workload)
		return true;
	if (task->of_kernel)
		return task->stalled_ns >= KERNEL_LEAST_SECONDS * NS_PER_SECOND;
	return !task->is_recorder && task->policy != POLICY_IDLE &&
	       (policy_is_real_time(task->policy) || task->priority <= 0);
}

/* One that exited may have run for up to an interval more than was seen. */
static double most_ran_ns(const struct rule_input *input, const struct task_activity *task)
{
	return task->ran_ns + (task->exited ? (double)input->view->account->info->interval_ns : 0);
}

static double starved_ns(const struct rule_input *input, const struct cpu_activity *cpu,
			 const struct task_activity *holder, const struct task_activity *task)
{
	const double busy_ns = cpu->busy * rule_input_ns(input),
		     stalled_ns = fmin(task->stalled_ns, task->wait_ns);

	if (task == holder || !may_be_victim(task))
		return 0;
	if (holder && keeps_off_cpu(holder, task))
		return fmin(task_own_wait_ns(task),
			    fmax(stalled_ns, fmin(most_ran_ns(input, holder), task->behind_rt_ns)));
	if (holder ? holder->ran_ns >= stalled_ns / 2
		   : busy_ns >= stalled_ns / 2 && cpu->sampled_ns < busy_ns / 2)
		return stalled_ns > 0 ? task->wait_ns : 0;
	return 0;
}

static const char *advice_for(const struct task_activity *holder)
{
	if (holder->of_kernel)
		return "perf top -C shows what that kernel thread does.";
	return policy_is_real_time(holder->policy)
		       ? "Move one of them, or take the holder's real-time policy away with chrt."
		       : "Move one of them, or bring their weights closer.";
}

static void describe(struct finding *finding, const struct task_activity *victim,
		     const struct task_activity *holder, size_t others)
{
	struct buf *out = &finding->evidence;
	AUTO_BUF struct buf who = { 0 };

	party_put(out, &finding->victims.at[0]);
	buf_printf(out, " waited %s%s on CPU %u", victim->stalled_ns > 0 ? "at least " : "",
		   human_time(victim->wait_ns).text, victim->cpu);
	buf_puts(out, victim->slices > 0 || victim->ran_ns > 0 ? "." : ", and never ran.");
	if (others) {
		buf_puts(out, " Also starved: ");
		put_parties(out, &finding->victims, finding->victims.len - 1,
			    others - (finding->victims.len - 1));
		buf_putc(out, '.');
	}
	if (!holder) {
		finding_conclude(finding, BASIS_UNKNOWN,
				 "Record as root with --tasks all and a smaller -I.",
				 "the CPU was busy with something that was not sampled.");
		return;
	}
	party_put(&who, &finding->culprits.at[0]);
	buf_puts(&who, " (");
	policy_put(&who, holder->policy, holder->priority);
	finding_conclude(finding, BASIS_MEASURED, advice_for(holder), "%s) held the CPU for %s%s.",
			 buf_str(&who), holder->exited ? "at least " : "",
			 human_time(holder->ran_ns).text);
}

static bool check_states(const struct rule_input *input, struct finding *finding)
{
	AUTO_TALLY struct party_tally victims = { 0 }, holders = { 0 };
	const struct task_activity *worst = NULL, *its_holder = NULL;
	double worst_ns = 0;

	vec_for_each(cpu, &input->cpus) {
		const struct task_activity *holder = find_holder(input, cpu);

		cpu_for_each_task(task, cpu)
		{
			const double lost_ns = starved_ns(input, cpu, holder, task);

			if (!(lost_ns >= LEAST_SECONDS * NS_PER_SECOND))
				continue;
			party_tally_add(&victims, task->number,
					party_of_thread(task, task->wait_ns));
			if (holder && !cpuset_has(&finding->cpus, cpu->cpu))
				party_tally_add(&holders, holder->number,
						party_of_thread(holder, holder->ran_ns));
			cpuset_add(&finding->cpus, cpu->cpu);
			finding->stake_ns += lost_ns;
			if (worst &&
			    (task->in_workload != worst->in_workload ? worst->in_workload
								     : lost_ns <= worst_ns))
				continue;
			worst = task;
			worst_ns = lost_ns;
			its_holder = holder;
		}
	}
	if (!worst)
		return false;
	party_tally_take_after(&victims, party_of_thread(worst, worst->wait_ns), PARTIES_NAMED,
			       &finding->victims);
	if (its_holder)
		party_tally_take_after(&holders, party_of_thread(its_holder, its_holder->ran_ns),
				       PARTIES_NAMED, &finding->culprits);
	/* The tasks that do not count as victims waited behind the same holder. */
	finding->explained_ns = 2 * finding->stake_ns;
	describe(finding, worst, its_holder, victims.all.len - 1);
	return true;
}

/* A trace has single waits, which the sums can hide: a brief holder, or one that is not real-time.
 */
static bool check_trace(const struct rule_input *input, struct finding *finding)
{
	const struct selection selection = view_selection(input->view);
	struct long_waits waits = { 0 };

	trace_list_worst(&waits, &selection, selection.filter, WAITS_CHECKED);
	vec_for_each(wait, &waits) {
		const struct task_activity *victim = rule_input_task(input, wait->tid);
		const struct ran_instead *holder = wait->ran_instead;

		if ((double)wait->wait_ns < LEAST_SECONDS * NS_PER_SECOND || !victim ||
		    !may_be_victim(victim) || !holder->tid || holder->ns < wait->wait_ns / 2)
			continue;
		cpuset_add(&finding->cpus, wait->cpu);
		finding->explained_ns = finding->stake_ns = (double)wait->wait_ns;
		finding->is_burst = finding->is_of_one_wait = true;
		finding->start = trace_moment(&selection, wait->start_ns);
		finding->end = trace_moment(&selection,
					    wait->start_ns + wait->wait_ns + wait->throttled_ns);
		*vec_add(&finding->victims) = party_of_thread(victim, (double)wait->wait_ns);
		*vec_add(&finding->culprits) = party_of_ran_instead(input, holder);
		put_long_wait(&finding->evidence, input->view, wait);
		buf_putc(&finding->evidence, '.');
		finding_conclude(
			finding, BASIS_MEASURED,
			"Look at its policy and weight, and at what it does in the kernel.",
			"%s held the CPU.", holder->name);
		break;
	}
	vec_free(&waits);
	return finding->victims.len;
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	return check_states(input, finding) || check_trace(input, finding);
}

const struct rule starved_rule = {
	.code = "starved",
	.summary = "One task holds a CPU, and another cannot run.",
	.explain = explain,
	.false_alarms = "The priorities may be meant. A holder that starts and exits between two "
			"samples is missed; a smaller -I sees more.",
	.needs_threads = true,
	.check = check,
};
