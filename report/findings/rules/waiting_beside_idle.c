#include <math.h>

#include "lib/human.h"
#include "report/findings/cpu_group.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/findings/rules/throttled_guess.h"

#define LEAST_WAITING 0.5
#define IDLE_MOST_BUSY 0.2
#define IDLE_MOST_WAITING 0.1
#define LEAST_BUSY_GAP 0.5
/* For a burst that is shorter than the interval. */
#define BURST_LEAST_WAITING 1.0
#define BURST_LEAST_BUSY 0.15
#define BURST_BUSY_FACTOR 4
/* For the cause. */
#define MOSTLY_BARRED 0.5
#define ALL_BARRED 0.99
#define MUCH_WASTED 0.25
#define PINNED_MOST_TRIED 0.05
#define PINNED_IMBALANCE_A_TRY 2

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU has %g tasks waiting on average. Another in its partition is at most "
		   "%g%% busy, has under %g waiting, and is %g points less busy, so it must have "
		   "been idle while the first had a queue. ",
		   LEAST_WAITING, 100 * IDLE_MOST_BUSY, IDLE_MOST_WAITING, 100 * LEAST_BUSY_GAP);
	buf_printf(out,
		   "With /proc/stat, it is enough that the first has %g task waiting, and is %g%% "
		   "busy and %d times as busy as the other. ",
		   BURST_LEAST_WAITING, 100 * BURST_LEAST_BUSY, BURST_BUSY_FACTOR);
	buf_printf(out,
		   "Affinity is given as the cause if the threads that waited may not use over "
		   "%g%% of the idle CPUs, or if those CPUs saw an imbalance but chose a source "
		   "queue in under %g%% of their attempts.",
		   100 * MOSTLY_BARRED, 100 * PINNED_MOST_TRIED);
}

/*
 * sched_balance_rq() counts an attempt as balanced if every task is pinned, but still books the
 * imbalance.
 */
static bool looks_pinned(const struct rule_input *input, const struct cpu_group *idle)
{
	const struct scope scope = cpu_group_scope(idle, input);
	const double attempts = lb_count(&scope, WHEN_NOT_BUSY, LB_COUNT);
	const double tried = attempts - lb_count(&scope, WHEN_NOT_BUSY, LB_BALANCED);

	return lb_imbalance(&scope, WHEN_NOT_BUSY) > PINNED_IMBALANCE_A_TRY * tried &&
	       tried < PINNED_MOST_TRIED * attempts;
}

static void put_cause(struct finding *finding, const struct rule_input *input,
		      const struct cpu_group *queued, const struct cpu_group *idle)
{
	const double barred = finding_name_queue(finding, input, queued, &idle->set);
	const struct scope scope = cpu_group_scope(queued, input);
	const double wasted_ns =
		traced_count(&scope, trace_counter(scope.account, TRACE_WASTED_NS));
	const char *unpin = "Check taskset, cpusets and CPUAffinity=.";

	if (barred > MOSTLY_BARRED)
		finding_conclude(finding, BASIS_MEASURED, unpin,
				 "their affinity bars %sthe idle CPUs.",
				 barred < ALL_BARRED ? "most of " : "");
	else if (wasted_ns >= MUCH_WASTED * finding->stake_ns)
		finding_conclude(finding, BASIS_MEASURED,
				 input->sched_ext ? "Compare a run without sched_ext."
						  : "See --by level for failed pulls.",
				 "the scheduler left them there for at least %s while a CPU that "
				 "they may use was idle.",
				 human_time(wasted_ns).text);
	else if (input->sched_ext)
		finding_conclude(finding, BASIS_INFERRED, "Compare a run without it.",
				 "the sched_ext scheduler left them there.");
	else if (!finding->victims.len && looks_pinned(input, idle))
		finding_conclude(finding, BASIS_INFERRED, unpin,
				 "the balancer saw the imbalance and found little that may move, "
				 "which points to affinity.");
	else if (finding->victims.len)
		finding_conclude(finding, BASIS_UNKNOWN, "See --by level for failed pulls.",
				 "their affinity, when last read, allows the idle CPUs.");
	else
		finding_conclude(
			finding, BASIS_UNKNOWN,
			"See --by thread for their allowed CPUs, and --by level for failed pulls.",
			"the counters do not show why the tasks stayed.");
}

/* True if this CPU's queue must have overlapped the other CPU's idle time. */
static bool overlaps_idle_time(const struct rule_input *input, const struct cpu_activity *cpu,
			       double other_busy)
{
	if (cpu->waiting >= LEAST_WAITING && cpu->busy >= other_busy + LEAST_BUSY_GAP)
		return true;
	return input->busy_measured && cpu->waiting >= BURST_LEAST_WAITING &&
	       cpu->busy >= fmax(BURST_LEAST_BUSY, BURST_BUSY_FACTOR * other_busy) &&
	       !cpu_looks_throttled(input, cpu);
}

static void check_partition(const struct rule_input *input, const struct span *partition,
			    struct finding *finding)
{
	AUTO_GROUP struct cpu_group queued = { 0 }, idle = { 0 };
	double least_busy = INFINITY, stake;

	vec_for_each(cpu, &input->cpus) {
		if (partition && cpu->partition == partition && cpu->busy <= IDLE_MOST_BUSY &&
		    cpu->all_waiting < IDLE_MOST_WAITING) {
			cpu_group_add(&idle, cpu);
			least_busy = fmin(least_busy, cpu->busy);
		}
	}
	vec_for_each(cpu, &input->cpus)
		if (cpu->partition == partition && overlaps_idle_time(input, cpu, least_busy))
			cpu_group_add(&queued, cpu);
	/* The idle CPUs could have saved no more waiting than they had idle time. */
	stake = fmin(queued.wait_ns,
		     ((double)idle.cpus.len - idle.busy) * input->seconds * NS_PER_SECOND);
	if (stake <= finding->stake_ns)
		return;

	finding_begin(finding, &queued, stake);
	finding_put_waiting(finding, input, &queued);
	buf_puts(&finding->evidence, " while ");
	cpuset_put_phrase(&finding->evidence, &idle.set);
	buf_puts(&finding->evidence, " idled.");
	put_cause(finding, input, &queued, &idle);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	return check_each_partition(input, LEAST_WAITING, finding, check_partition);
}

const struct rule waiting_beside_idle_rule = {
	.code = "waiting-beside-idle",
	.summary = "Tasks wait on some CPUs while others idle.",
	.explain = explain,
	.false_alarms = "The pinning may be meant. Core scheduling forces siblings idle. In an "
			"input without cgroups, a quota "
			"can look the same if the throttled tasks share a busy CPU.",
	.needs_waiting = true,
	.check = check,
};
