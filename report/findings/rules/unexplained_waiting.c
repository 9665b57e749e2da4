#include "report/findings/balancer_cause.h"
#include "report/findings/evidence.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/rule.h"
#include "report/findings/wasted.h"
#include "report/sources/cgroups.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_printf(out,
		   " No other CPU has room, but it is at most %g%% busy, or its partition is under "
		   "%g%% busy, or the input does not show how busy that is. In the first case, %g "
		   "tasks waiting for an unknown cause are enough, "
		   "unless that is less than its busy time.",
		   100 * LIGHT_MOST_BUSY, 100 * SATURATED_LEAST_BUSY, LEAST_QUEUE_WAITING);
}

/* Only a thread's own readings can show that it slept. */
static bool may_be_sleep(const struct view *view)
{
	const struct selection selection = view_selection(view);

	return !account_is_traced(view->account) &&
	       kernel_version(view->account->info->kernel) >= KERNEL_VERSION(6, 12) &&
	       threads_were_behind(&selection);
}

static void advise_on_crowding(struct finding *finding, const struct rule_input *input,
			       const struct waiters *waiters, bool is_wasted)
{
	const struct party *victim = finding->victims.at;
	AUTO_CPUSET struct cpuset room = { 0 };

	find_cpus_with_room(input, &finding->cpus, ROOM_NEAR, &room);
	if (victim && victim->allowed)
		cpuset_remove(&room, &victim->allowed->cpus);
	if (!victim || !victim->allowed || cpuset_empty(&room)) {
		remedy_advise(&finding->remedy,
			      is_wasted ? "Spread their work in time."
					: "No setting would help: spread their work in time.");
		return;
	}
	buf_puts(&finding->cause, " They are confined by ");
	put_confinement(&finding->cause, input->view->account, &waiters->victims.all, &room);
	buf_putc(&finding->cause, '.');
	advise_allowing(&finding->remedy, input->view->account, &waiters->victims.all, &room);
}

static bool conclude_on_idle_cpus(struct finding *finding, const struct rule_input *input,
				  const struct waiters *waiters, const struct scope *queued)
{
	const struct scope level =
		scope_at_level(queued, level_of_waste(queued, &(const struct cpuset){ 0 }));

	if (input->sched_ext || !conclude_on_waste(finding, &level, &waiters->victims.all))
		return false;
	advise_on_affinity(input, finding);
	finding->blames_balancer = true;
	return true;
}

/* What makes the queue surprising; nothing, if the input does not show that any CPU was idle. */
static char *format_idleness(const struct rule_input *input, const struct scope *queued,
			     double busy)
{
	if (input->busy_measured && !(busy > LIGHT_MOST_BUSY))
		return xasprintf(" though only %s busy", human_percent(100 * busy).text);
	if (busy <= LIGHT_MOST_BUSY || (isnan(busy) && cpu_count(queued, CPU_SCHED_GOIDLE) > 0))
		return xstrdup(" though often idle");
	vec_for_each(cpu, &input->cpus)
		if (cpu->busy < SATURATED_LEAST_BUSY)
			return xstrdup(" though the machine was often idle");
	return xstrdup("");
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	const struct account *account = input->view->account;
	AUTO_GROUP struct cpu_group queued = cpu_group_of(input, &finding->cpus);
	const bool is_wasted =
		traced_count(&queued.scope, trace_counter(account, TRACE_WASTED_NS)) >=
		MUCH_WASTED *
			traced_count(&queued.scope, waiting_counters(account)[THREAD_WAIT_NS]);
	const double busy = waiters->busy_ns / waiters->ns;
	AUTO_FREE char *though = format_idleness(input, &queued.scope, busy);

	put_queue(finding, waiters, input->view, "", though);
	if (waiters->holders.total > waiters->ns / 2) {
		put_holders(finding, waiters);
		if (is_wasted && conclude_on_idle_cpus(finding, input, waiters, &queued.scope))
			return;
		if (busy > LIGHT_MOST_BUSY)
			finding_conclude(
				finding, BASIS_INFERRED, NULL,
				"they are confined to these CPUs, or become runnable together.");
		else
			finding_conclude(finding, BASIS_MEASURED, NULL,
					 "they become runnable together, and wait for each other.");
		advise_on_crowding(finding, input, waiters, is_wasted);
	} else if (waiters->causes[CAUSE_IDLE] > waiters->ns / 2) {
		finding_conclude(
			finding, BASIS_MEASURED,
			"Look at the idle states, or in a virtual machine at the host's load.",
			"the CPUs were slow to leave idle.");
	} else if (!run_has_all_tasks(account->info) || !cgroups_seen(account)) {
		finding_conclude(finding, BASIS_UNKNOWN,
				 "Look for throttling in cpu.stat, or record again with all tasks.",
				 "this input does not show who else ran. A brief stall, a herd of "
				 "wake-ups and a quota all look like this.");
	} else if (may_be_sleep(input->view)) {
		finding_conclude(finding, BASIS_UNKNOWN, "'record --trace' tells the two apart.",
				 "not every thread was read in time, and from Linux 6.12 the "
				 "kernel can book a sleep as waiting.");
	} else {
		finding_conclude(
			finding, BASIS_UNKNOWN,
			waiting_basis(account) == BASIS_MEASURED
				? "--by wait shows the longest waits."
				: "'record --trace' measures the cause.",
			"the quotas and the tasks that were seen account for too little of it.");
	}
}

const struct rule unexplained_waiting_rule = {
	.code = "unexplained-waiting",
	.summary = "Tasks queue, though the CPUs are often idle.",
	.explain = explain,
	.false_alarms = "Without a trace, from Linux 6.12, the sleep of a migrated task can be "
			"booked as waiting. A virtual CPU that is slow to wake adds to every wait.",
	.needs_waiting = true,
	.describe = describe,
};
