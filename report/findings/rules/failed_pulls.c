#include "report/findings/balancer_cause.h"
#include "report/findings/evidence.h"
#include "report/findings/rule.h"
#include "report/findings/wasted.h"

#define LEAST_FAILED_SHARE 0.8
#define FEWEST_FAILURES 100
/* With the reasons, there is something to say of fewer. */
#define LEAST_MEASURED_SHARE 0.5
#define FEWEST_MEASURED 20
#define LEAST_AT_STAKE 0.03
/* A CPU is named if it has this part of an even share of the failures. */
#define NAMED_SHARE 0.25

static void explain(struct buf *out)
{
	buf_printf(out,
		   "At one level, %g%% of the idle and newidle attempts that chose a source queue "
		   "moved nothing, %d or more in all, while %g tasks waited on average, on CPUs "
		   "without a lasting queue. It is "
		   "ranked at one mean wait for each failure, or with a trace at the level's "
		   "wasted_ns, which must come to %g%% of the time. With --decisions, %g%% and %d "
		   "are enough, of the failures that found more than one task.",
		   100 * LEAST_FAILED_SHARE, FEWEST_FAILURES, LEAST_QUEUE_WAITING,
		   100 * LEAST_AT_STAKE, 100 * LEAST_MEASURED_SHARE, FEWEST_MEASURED);
}

/* Gives what is at stake at the level, or 0 if too few attempts failed there. */
static double stake_at(const struct scope *level, double wait_ns)
{
	const double failed = lb_count(level, WHEN_NOT_BUSY, LB_FAILED);
	const double tries = idle_tries(level);
	const double harmless =
		outcome_is_known(level->account, OUTCOME_ONE_TASK)
			? value_number(outcomes_of(level, WHEN_NOT_BUSY).counts[OUTCOME_ONE_TASK])
			: NAN;

	if (!(failed >= fmax(FEWEST_FAILURES, LEAST_FAILED_SHARE * tries)) &&
	    !(failed - harmless >= fmax(FEWEST_MEASURED, LEAST_MEASURED_SHARE * tries)))
		return 0;
	if (account_is_traced(level->account))
		return traced_count(level, trace_move_counter(level->account, MOVES_WASTED_NS));
	/* Each failure leaves a task waiting for at most about one more turn. */
	return fmin(wait_ns, failed * wait_ns / cpu_count(level, CPU_PCOUNT));
}

/* From the probe where there is one, so that the cause's counts are parts of these. */
static void put_evidence(struct finding *finding, const struct scope *level)
{
	const struct outcomes outcomes = outcomes_of(level, WHEN_NOT_BUSY);
	const struct level *named = &level->account->levels.at[level->level];
	uint64_t failed = 0;

	for (enum attempt_outcome i = OUTCOME_ONE_TASK; i < NR_OUTCOMES; i++)
		failed += outcomes.counts[i].count;
	cpuset_put_phrase(&finding->evidence, &finding->cpus);
	buf_printf(&finding->evidence,
		   ", with nothing to run, failed %s%s of %s pulls at %s%s while tasks waited.",
		   outcomes.attempts.bound ? "at least " : "", human_count(failed).text,
		   human_count(failed + outcomes.counts[OUTCOME_MOVED].count).text, named->name,
		   level_mark(named));
}

static void conclude(struct finding *finding, const struct rule_input *input,
		     const struct scope *level)
{
	AUTO_TALLY struct party_tally waiters = { 0 };

	tally_wasted(&waiters, input->view);
	if (!conclude_on_failures(finding, level, &waiters.all)) {
		finding_conclude(
			finding, BASIS_UNKNOWN, NULL,
			"the counters give no reason. The source may have had only one task, "
			"or its tasks were cache-hot or pinned.");
		put_what_is_known(&finding->cause, level);
	}
	if (!cpuset_empty(&finding->barred))
		party_tally_take(&waiters, PARTIES_NAMED, &finding->victims);
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	const struct levels *levels = &input->view->account->levels;
	double wait_ns = 0, stake_ns = 0, failed;
	struct scope worst = input->total;

	vec_for_each(cpu, &input->cpus)
		if (cpu->waiting < QUEUE_WAITING)
			wait_ns += cpu->wait_ns - cpu_waited_ns(cpu, CAUSE_QUOTA);
	for (uint32_t id = 0;
	     id < levels->len && wait_ns >= LEAST_QUEUE_WAITING * rule_input_ns(input); id++) {
		const struct scope level = scope_at_level(&input->total, id);
		const double level_ns = stake_at(&level, wait_ns);

		if (level_ns > stake_ns) {
			stake_ns = level_ns;
			worst = level;
		}
	}
	if (stake_ns < LEAST_AT_STAKE * rule_input_ns(input))
		return false;
	failed = lb_count(&worst, WHEN_NOT_BUSY, LB_FAILED);
	vec_for_each(cpu, &input->cpus) {
		const struct scope own = scope_at_level(&cpu->scope, worst.level);

		if (lb_count(&own, WHEN_NOT_BUSY, LB_FAILED) >
		    NAMED_SHARE * failed / (double)input->cpus.len)
			cpuset_add(&finding->cpus, cpu->cpu);
	}
	finding->stake_ns = stake_ns;
	put_evidence(finding, &worst);
	conclude(finding, input, &worst);
	return true;
}

const struct rule failed_pulls_rule = {
	.code = "failed-pulls",
	.summary = "Idle CPUs find work and cannot take it.",
	.explain = explain,
	.false_alarms =
		"A pull fails harmlessly if the source has only one task by then, and cache-aware "
		"scheduling counts its own refusals as failures.",
	.is_of_balancer = true,
	.check = check,
	.advise = advise_on_affinity,
};
