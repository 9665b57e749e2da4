#include "report/findings/evidence.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/remedies/task_commands.h"
#include "report/findings/remedies/weights.h"
#include "report/findings/rule.h"
#include "report/metrics/idle_share.h"
#include "report/sources/trace/book.h"

/* Other tasks crowd the workload if they had this share of the CPUs. */
#define CROWDING_SHARE 0.25
/* With so much idle time, balancing could end a part of the waiting. */
#define MUCH_IDLE_PCT 10

static void explain(struct buf *out)
{
	explain_queue(out);
	buf_printf(out,
		   " It is over %g%% busy, its partition is at least %g%% busy, and no other CPU "
		   "has room. Each partition has a finding of its own.",
		   100 * LIGHT_MOST_BUSY, 100 * SATURATED_LEAST_BUSY);
}

static void add_other_runner(void *others, const struct wait_part *run)
{
	if (run->holder && !run->holder->in_workload && !policy_is_real_time(run->holder->policy))
		party_tally_add(others, *run->holder, run->ns);
}

/* Gives false unless the first victim is kept off CPUs of the partition that have no queue. */
static bool advise_on_confinement(struct finding *finding, const struct account *account,
				  const struct parties *victims, const struct cpuset *partition)
{
	AUTO_CPUSET struct cpuset barred = { 0 };
	AUTO_BUF struct buf phrase = { 0 };

	if (!victims->len || !victims->at->allowed || is_per_cpu_kthread(victims->at))
		return false;
	cpuset_copy(&barred, partition);
	cpuset_remove(&barred, &finding->cpus);
	cpuset_remove(&barred, &victims->at->allowed->cpus);
	if (cpuset_empty(&barred))
		return false;
	cpuset_put_phrase(&phrase, &barred);
	buf_printf(&finding->cause, " They are kept off %s by ", buf_str(&phrase));
	put_confinement(&finding->cause, account, victims, &barred);
	buf_putc(&finding->cause, '.');
	remedy_advise(&finding->remedy,
		      "Allowing them there would pass some waiting to the tasks that run there. "
		      "To end it, run less at once, or add CPUs.");
	return true;
}

/* The balancer weighs load, so heavy tasks on some CPUs push the workload together on the rest. */
static void advise(const struct rule_input *input, const struct waiters *waiters,
		   struct finding *finding, bool has_idle_time)
{
	const struct selection selection = view_selection(input->view);
	const struct span *partition =
		hierarchy_partition(&selection.account->hierarchy, cpuset_next(&finding->cpus, 0));
	const struct cpuset *cpus = partition ? &partition->cpus : &finding->cpus;
	AUTO_TALLY struct party_tally others = { 0 }, pools = { 0 };
	struct waiters behind_others = *waiters;
	double share;

	party_tally_pool(&pools, &waiters->victims);
	if (selection_has_workload(&selection) && finding->concern != CONCERN_OTHERS)
		waiting_visit_runs(&selection, cpus, add_other_runner, &others);
	share = others.total / rule_input_ns(input) / cpuset_count(cpus);
	if (share < CROWDING_SHARE) {
		if (advise_on_confinement(finding, selection.account, &waiters->victims.all, cpus))
			return;
		remedy_advise(&finding->remedy, "%s: run %s, or add CPUs.",
			      has_idle_time ? "Balancing could use only that time"
					    : "No setting would help",
			      pools.all.len && pools.all.at->members > cpuset_count(cpus)
				      ? "fewer threads"
				      : "less at once");
		return;
	}
	party_tally_rank(&others);
	buf_printf(&finding->cause, " Other tasks had %s of the CPUs' time, above all ",
		   human_percent(100 * share).text);
	party_put(&finding->cause, others.all.at);
	buf_putc(&finding->cause, '.');
	behind_others.holders = others;
	if (finding->concern == CONCERN_WORKLOAD && pools.all.len)
		advise_on_holders(finding, input, &behind_others);
	else
		remedy_advise(&finding->remedy, "It is not known which threads waited%s.",
			      account_is_traced(selection.account)
				      ? ""
				      : "; 'record --trace' names them");
}

static void put_failures(struct buf *out, const struct scope *cpus)
{
	const double failed = lb_count(cpus, WHEN_NOT_BUSY, LB_FAILED), tries = idle_tries(cpus);

	if (failed > 0 && tries >= failed)
		buf_printf(out, ", and %s of their pulls while idle failed",
			   human_percent(100 * failed / tries).text);
	buf_putc(out, '.');
}

static void describe(const struct rule_input *input, struct waiters *waiters,
		     struct finding *finding)
{
	AUTO_GROUP struct cpu_group cpus = cpu_group_of(input, &finding->cpus);
	const double idle = input->busy_measured ? 100 - 100 * waiters->busy_ns / waiters->ns
			    : finding->is_burst	 ? NAN
						 : value_number(idle_pct(&cpus.scope));
	const char *const about = input->busy_measured ? "" : "about ";
	AUTO_FREE char *busy =
		isnan(idle) ? xstrdup(", seldom idle,")
			    : xasprintf(", %s%s busy,", about, human_percent(100 - idle).text);

	put_queue(finding, waiters, input->view, busy, "");
	put_holders(finding, waiters);
	finding_conclude(finding, BASIS_MEASURED, NULL, "there is more work than CPUs");
	if (idle >= MUCH_IDLE_PCT) {
		buf_printf(&finding->cause, " for most of the time. Yet they idled for %s%s of it",
			   about, human_percent(idle).text);
		put_failures(&finding->cause, &cpus.scope);
	} else {
		buf_puts(&finding->cause, ", which no balancing mends.");
	}
	advise(input, waiters, finding, idle >= MUCH_IDLE_PCT);
}

const struct rule saturated_rule = {
	.code = "saturated",
	.summary = "There is more work than CPUs.",
	.explain = explain,
	.false_alarms = "The waiting tasks may be background work at a low priority. In a virtual "
			"machine, time stolen by the host counts as busy.",
	.needs_waiting = true,
	.describe = describe,
};
