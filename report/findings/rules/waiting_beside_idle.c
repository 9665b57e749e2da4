#include "report/findings/balancer_cause.h"
#include "report/findings/evidence.h"
#include "report/findings/refusals.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/rule.h"
#include "report/findings/wasted.h"
#include "report/sources/schedstat/book.h"

/* For the cause. */
#define MOSTLY_BARRED 0.5
#define ALL_BARRED 0.99
#define PINNED_MOST_TRIED 0.05
#define PINNED_IMBALANCE_A_TRY 2
#define NICE_0_LOAD 1024

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_printf(out,
		   " Another in its partition has room: it has under %g tasks waiting, and is %g "
		   "points less busy, or without /proc/stat at most %g%% busy. If the first is at "
		   "most %g%% busy, it must have %g task waiting, and be %g%% busy and %d times as "
		   "busy as the other. ",
		   LEAST_QUEUE_WAITING, 100 * BUSY_GAP, 100 * IDLE_MOST_BUSY, 100 * LIGHT_MOST_BUSY,
		   2 * QUEUE_WAITING, 100 * LIGHT_LEAST_BUSY, LIGHT_BUSY_FACTOR);
	buf_printf(out,
		   "Or the workload's threads wait behind each other, %g at a time, and may use no "
		   "CPU of the partition that is at most %g%% busy. ",
		   LEAST_QUEUE_WAITING, 100 * IDLE_MOST_BUSY);
	buf_printf(out,
		   "Affinity is given as the cause if the threads that waited may not use over "
		   "%g%% of the idle CPUs, or if those CPUs saw an imbalance but chose a source "
		   "queue in under %g%% of their attempts.",
		   100 * MOSTLY_BARRED, 100 * PINNED_MOST_TRIED);
}

/* If every task is pinned, sched_balance_rq() books the imbalance and counts it as balanced. */
static bool looks_pinned(const struct rule_input *input, const struct cpuset *cpus)
{
	AUTO_GROUP struct cpu_group idle = cpu_group_of(input, cpus);
	const struct scope *scope = &idle.scope;
	const double imbalance_tasks =
		schedstat_state(scope->account)->layout < 17
			? lb_count(scope, WHEN_NOT_BUSY, LB_IMBALANCE)
			: lb_count(scope, WHEN_NOT_BUSY, LB_IMBALANCE_TASK) +
				  (lb_count(scope, WHEN_NOT_BUSY, LB_IMBALANCE_LOAD) +
				   lb_count(scope, WHEN_NOT_BUSY, LB_IMBALANCE_UTIL)) /
					  NICE_0_LOAD;

	return imbalance_tasks > PINNED_IMBALANCE_A_TRY * idle_tries(scope) &&
	       idle_tries(scope) < PINNED_MOST_TRIED * lb_count(scope, WHEN_NOT_BUSY, LB_COUNT);
}

static void conclude_on_confinement(struct finding *finding, const struct rule_input *input,
				    const struct waiters *waiters, const char *most)
{
	const struct account *account = input->view->account;
	AUTO_GROUP struct cpu_group pullers = cpu_group_of(input, &waiters->idle);
	AUTO_CPUSET struct cpuset idle = { 0 };
	const char *cpuset;

	/* A CPU can have had the queue in one step, and room in another. */
	cpuset_copy(&idle, &waiters->idle);
	cpuset_remove(&idle, &finding->cpus);
	if (cpuset_empty(&idle))
		cpuset_copy(&idle, &waiters->idle);
	finding_conclude(finding, BASIS_MEASURED, NULL, "they are kept off %sthe idle CPUs by ",
			 most);
	put_confinement(&finding->cause, account, &waiters->victims.all, &idle);
	buf_putc(&finding->cause, '.');
	put_affinity_refusals(&finding->cause, &pullers.scope, &waiters->victims.all);
	cpuset = confining_cpuset(account, waiters->victims.all.at, &idle);
	if (cpuset)
		*vec_add(&finding->culprits) = party_of_cgroup(cpuset);
	advise_allowing(&finding->remedy, account, &waiters->victims.all, &idle);
}

static void conclude_without_reason(struct finding *finding, const struct rule_input *input,
				    double wasted_ns, bool is_pinned)
{
	if (wasted_ns > 0)
		finding_conclude(finding, BASIS_MEASURED,
				 input->sched_ext ? "Compare a run without sched_ext." : NULL,
				 "the scheduler left them there for at least %s while a CPU that "
				 "they may use was idle.",
				 human_time(wasted_ns).text);
	else if (input->sched_ext)
		finding_conclude(finding, BASIS_INFERRED, "Compare a run without it.",
				 "the sched_ext scheduler left them there.");
	else if (finding->victims.len)
		finding_conclude(finding, BASIS_UNKNOWN, NULL,
				 "their affinity allows the idle CPUs.");
	else if (is_pinned)
		finding_conclude(finding, BASIS_INFERRED,
				 "Check taskset, cpusets and CPUAffinity=.",
				 "the balancer saw the imbalance and found little that may move, "
				 "which points to affinity.");
	else
		finding_conclude(finding, BASIS_UNKNOWN, NULL,
				 "the counters do not show why the tasks stayed.");
}

static void put_cause(struct finding *finding, const struct rule_input *input,
		      const struct waiters *waiters)
{
	const struct account *account = input->view->account;
	AUTO_GROUP struct cpu_group queued = cpu_group_of(input, &finding->cpus);
	const struct scope level =
		scope_at_level(&queued.scope, level_of_waste(&queued.scope, &waiters->idle));
	const double wasted_ns =
		traced_count(&queued.scope, trace_counter(account, TRACE_WASTED_NS));
	const bool is_wasted = wasted_ns >= MUCH_WASTED * waiters->ns;
	const double barred =
		finding->victims.len ? waiters->barred_ns / waiters->victims.total : 0;
	const bool is_pinned = !finding->victims.len && looks_pinned(input, &waiters->idle);

	finding->blames_balancer = barred <= MOSTLY_BARRED && !is_pinned;
	if (barred > MOSTLY_BARRED) {
		conclude_on_confinement(finding, input, waiters,
					barred < ALL_BARRED ? "most of " : "");
	} else if (input->sched_ext || !conclude_on_waste(finding, &level, &waiters->victims.all)) {
		conclude_without_reason(finding, input, is_wasted ? wasted_ns : 0, is_pinned);
		if (!input->sched_ext && !is_pinned)
			put_what_is_known(&finding->cause, &level);
	} else {
		advise_on_affinity(input, finding);
	}
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	put_queue_beside_idle(finding, waiters, input->view, "");
	put_holders(finding, waiters);
	if (finding->victims.len && waiters->causes[CAUSE_UNKNOWN] > waiters->ns / 2)
		buf_puts(&finding->evidence, " The recording does not show what ran instead.");
	put_cause(finding, input, waiters);
}

const struct rule waiting_beside_idle_rule = {
	.code = "waiting-beside-idle",
	.summary = "Tasks wait on some CPUs while others idle.",
	.explain = explain,
	.false_alarms = "The pinning may be meant. Core scheduling forces siblings idle. In an "
			"input without cgroups, a quota can look the same if the throttled tasks "
			"share a busy CPU.",
	.needs_waiting = true,
	.describe = describe,
};
