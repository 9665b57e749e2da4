#include "report/findings/rules/throttled_guess.h"

#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/sources/schedstat/state.h"

#define LEAST_SECONDS 2
#define MOST_BUSY 0.7
#define LEAST_WAITING 0.3
#define IDLES_A_SECOND 3
#define IDLES_A_SLICE 0.25
#define WAIT_MS_AN_IDLE 10
#define LONE_IDLES_A_SLICE 0.7
/* For more tasks than CPUs, which queue as well. */
#define DEEP_WAITING_A_BUSY 3
#define DEEP_WAIT_MS_A_SLICE 40
#define DEEP_SLICES_A_SECOND 3
#define DEEP_SHARE_OF_CPUS 0.75

void throttled_guess_explain(struct buf *out)
{
	buf_printf(out,
		   "For an input without cgroups it is inferred, in a run of %d s or more. A CPU "
		   "at most %g%% busy has %g tasks waiting on average. "
		   "It goes idle at least %d times a second, after %g%% of its slices or more, "
		   "with %d ms of waiting for "
		   "each time; and the balancer sees at most a task of imbalance for "
		   "each, or before version 17 it idles after %g%% of its slices. ",
		   LEAST_SECONDS, 100 * MOST_BUSY, LEAST_WAITING, IDLES_A_SECOND,
		   100 * IDLES_A_SLICE, WAIT_MS_AN_IDLE, 100 * LONE_IDLES_A_SLICE);
	buf_printf(out,
		   "Or else %g%% of a partition's CPUs each have %d times as much waiting as busy "
		   "time, in %d slices a second or more, "
		   "with %d ms of waiting a slice.",
		   100 * DEEP_SHARE_OF_CPUS, DEEP_WAITING_A_BUSY, DEEP_SLICES_A_SECOND,
		   DEEP_WAIT_MS_A_SLICE);
}

static bool waits_though_idle(const struct cpu_activity *cpu)
{
	return cpu->waiting >= LEAST_WAITING && cpu->busy <= MOST_BUSY;
}

bool cpu_looks_throttled(const struct rule_input *input, const struct cpu_activity *cpu)
{
	const double idles = waits_though_idle(cpu) ? cpu_count(&cpu->scope, CPU_SCHED_GOIDLE) : 0;

	return idles >= IDLES_A_SECOND * input->seconds &&
	       cpu->wait_ns / idles >= WAIT_MS_AN_IDLE * NS_PER_MS &&
	       idles >= IDLES_A_SLICE * cpu_count(&cpu->scope, CPU_PCOUNT);
}

static void find_few_tasks(const struct rule_input *input, struct cpu_group *held)
{
	struct scope scope;
	double idles;

	vec_for_each(cpu, &input->cpus)
		if (cpu_looks_throttled(input, cpu))
			cpu_group_add(held, cpu);
	scope = cpu_group_scope(held, input);
	idles = cpu_count(&scope, CPU_SCHED_GOIDLE);
	/* A queue, however brief, shows as imbalance. Throttled tasks are on no queue. */
	if (!input->view->account->levels.len || lb_imbalance(&input->total, WHEN_ANY) <= idles)
		return;
	/* Before version 17, the imbalance is a sum of tasks and of load, so any other work raises
	 * it. */
	if (schedstat_state(scope.account)->layout >= 17 ||
	    !(idles >= LONE_IDLES_A_SLICE * cpu_count(&scope, CPU_PCOUNT)))
		cpu_group_free(held);
}

static void find_many_tasks(const struct rule_input *input, struct cpu_group *held)
{
	const struct span *partition = NULL;

	vec_for_each(cpu, &input->cpus) {
		const double slices = cpu_slices(cpu);

		if (!waits_though_idle(cpu) || cpu->waiting < DEEP_WAITING_A_BUSY * cpu->busy ||
		    !(slices >= DEEP_SLICES_A_SECOND * input->seconds) ||
		    cpu->wait_ns < DEEP_WAIT_MS_A_SLICE * NS_PER_MS * slices)
			continue;
		cpu_group_add(held, cpu);
		partition = partition ? partition : cpu->partition;
	}
	if (!partition || (double)held->cpus.len < DEEP_SHARE_OF_CPUS * partition->count)
		cpu_group_free(held);
}

bool throttled_guess_check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group held = { 0 };

	/* In a short time, one long stall looks the same. */
	if (input->seconds < LEAST_SECONDS)
		return false;
	find_many_tasks(input, &held);
	if (!held.cpus.len)
		find_few_tasks(input, &held);
	if (!held.cpus.len)
		return false;
	finding_begin(finding, &held, held.wait_ns);
	finding_put_waiting(finding, input, &held);
	if (input->busy_measured)
		buf_printf(&finding->evidence, " though only %s busy.",
			   human_percent(cpu_group_busy_pct(&held)).text);
	else
		buf_puts(&finding->evidence, " though often idle.");
	finding_name_waiters(finding, input, &held, NULL);
	finding_conclude(
		finding, BASIS_INFERRED, "A new recording has cpu.stat, which settles it.",
		"waiting on an idle CPU points to a cgroup quota, but this input has no cgroups.");
	return true;
}
