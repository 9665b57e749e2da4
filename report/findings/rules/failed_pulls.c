#include <math.h>

#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"

#define LEAST_FAILED_SHARE 0.8
#define FEWEST_FAILURES 100
#define LEAST_WAITING 0.25
#define LEAST_AT_STAKE 0.03
/* A CPU is named if it has this part of an even share of the failures. */
#define NAMED_SHARE 0.25

static void explain(struct buf *out)
{
	buf_printf(out,
		   "At one level, %g%% of the idle and newidle attempts that chose a source queue "
		   "moved nothing, %d or more in all, while %g tasks waited on average. It is "
		   "ranked at one mean wait for each failure, or with a trace at the level's "
		   "wasted_ns, which must come to %g%% of the time.",
		   100 * LEAST_FAILED_SHARE, FEWEST_FAILURES, LEAST_WAITING, 100 * LEAST_AT_STAKE);
}

static void check_level(const struct rule_input *input, uint32_t id, struct finding *finding)
{
	const struct level *level = &input->view->account->levels.at[id];
	const struct scope scope = scope_at_level(&input->total, id);
	const double failed = lb_count(&scope, WHEN_NOT_BUSY, LB_FAILED);
	AUTO_GROUP struct cpu_group pullers = { 0 }, all = { 0 };
	double tried, wait_ns;

	if (!(failed >= FEWEST_FAILURES))
		return;
	tried = fmax(lb_count(&scope, WHEN_NOT_BUSY, LB_COUNT) -
			     lb_count(&scope, WHEN_NOT_BUSY, LB_BALANCED),
		     failed);
	if (failed < LEAST_FAILED_SHARE * tried)
		return;
	vec_for_each(cpu, &input->cpus)
		cpu_group_add(&all, cpu);
	wait_ns = all.wait_ns;
	if (!(wait_ns >= LEAST_WAITING * input->seconds * NS_PER_SECOND))
		return;
	vec_for_each(cpu, &input->cpus) {
		const struct scope own = scope_at_level(&cpu->scope, id);

		if (lb_count(&own, WHEN_NOT_BUSY, LB_FAILED) >
		    NAMED_SHARE * failed / (double)input->cpus.len)
			cpu_group_add(&pullers, cpu);
	}
	/* Each failure leaves a task waiting for at most about one more turn. */
	wait_ns = fmin(wait_ns, failed * wait_ns / cpu_count(&scope, CPU_PCOUNT));
	if (account_is_traced(scope.account))
		wait_ns = traced_count(&scope, trace_move_counter(scope.account, MOVES_WASTED_NS));
	if (!pullers.cpus.len || wait_ns <= finding->stake_ns ||
	    !(wait_ns >= LEAST_AT_STAKE * rule_input_ns(input)))
		return;
	finding_begin(finding, &pullers, wait_ns);
	buf_printf(&finding->evidence,
		   ", with nothing to run, failed %s of %s pulls at %s%s while tasks waited.",
		   human_whole(failed).text, human_whole(tried).text, level->name,
		   level_mark(level));
	finding_name_waiters(finding, input, &all, NULL);
	finding_conclude(finding, BASIS_INFERRED,
			 "Check their affinity, or lower migration_cost_ns.",
			 "the tasks were cache-hot, running or partly pinned.");
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	for (uint32_t id = 0; id < input->view->account->levels.len; id++)
		check_level(input, id, finding);
	return finding->stake_ns > 0;
}

const struct rule failed_pulls_rule = {
	.code = "failed-pulls",
	.summary = "Idle CPUs find work and cannot take it.",
	.explain = explain,
	.false_alarms =
		"can_migrate_task() gives no reason for a refusal. The source's only task may have "
		"been running, and cache-aware scheduling counts its own refusals as failures.",
	.needs_fair_balancer = true,
	.check = check,
};
