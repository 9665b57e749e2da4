#include "report/findings/balancer_cause.h"

#include "lib/human.h"
#include "report/findings/no_newidle.h"
#include "report/findings/refusals.h"
#include "report/findings/remedies/tunables.h"
#include "report/sources/schedstat/book.h"

/* A way to fail is a cause of waiting if so many pulls failed so, and this share of them. */
#define FEWEST_FAILURES 10
#define LEAST_FAILED_SHARE 0.2
/* Wake-ups are one if so many passed over an idle CPU, and this share of them. */
#define FEWEST_WAKEUPS 20
#define LEAST_WAKEUP_SHARE 0.1
/*
 * They are the only one if they are this many times the failures. Not so where the idle CPU was in
 * another cache, since only the balancer reaches that.
 */
#define WAKEUPS_A_FAILURE 5

#define ANY_REASON (~0U)

uint32_t level_of_waste(const struct scope *queued, const struct cpuset *idle)
{
	const struct account *account = queued->account;
	uint32_t worst = NO_LEVEL;
	double most_ns = 0;

	for (uint32_t id = 0; id < account->levels.len; id++) {
		const struct scope level = scope_at_level(queued, id);
		const double ns =
			traced_count(&level, trace_move_counter(account, MOVES_WASTED_NS));

		if (ns > most_ns) {
			most_ns = ns;
			worst = id;
		}
	}
	for (uint32_t i = 0; worst == NO_LEVEL && queued->nr_cpus && i < account->levels.len; i++) {
		const uint32_t id = account->levels.order[i];
		const struct span *span = hierarchy_span(&account->hierarchy, queued->cpus[0], id);

		if (span && cpuset_intersects(&span->cpus, idle))
			worst = id;
	}
	return worst;
}

static double count_of(const struct outcomes *outcomes, enum attempt_outcome outcome)
{
	return (double)outcomes->counts[outcome].count;
}

static const char *at_least(struct value value)
{
	return value.bound ? "at least " : "";
}

static const char *level_name(const struct scope *scope)
{
	return scope->account->levels.at[scope->level].name;
}

/* The CPUs that could pull from some others, at their level. It must stay where it is. */
struct pullers {
	VEC(uint32_t) cpus;
	struct scope scope;
};

static void find_pullers(struct pullers *pullers, const struct scope *queued)
{
	AUTO_CPUSET struct cpuset spanned = { 0 };

	for (uint32_t i = 0; i < queued->nr_cpus; i++) {
		const struct span *span =
			hierarchy_span(&queued->account->hierarchy, queued->cpus[i], queued->level);

		if (span)
			cpuset_or(&spanned, &span->cpus);
	}
	cpuset_for_each(cpu, &spanned)
		*vec_add(&pullers->cpus) = cpu;
	pullers->scope = scope_narrow(queued, pullers->cpus.at, (uint32_t)pullers->cpus.len);
}

static void advise(struct finding *finding, const struct scope *pullers,
		   const struct refused *refused)
{
	advise_on_refusal(&finding->remedy, pullers->account, refused->reason);
	if (refused->reason != REFUSAL_AFFINITY)
		return;
	if (!refused->is_of_waiters)
		remedy_advise(&finding->remedy, "Check taskset, cpusets and CPUAffinity=.");
	for (uint32_t i = 0; i < pullers->nr_cpus && refused->is_of_waiters; i++) {
		const struct scope own = scope_narrow(pullers, &pullers->cpus[i], 1);

		if (refusals_of(&own, WHEN_NOT_BUSY).counts[REFUSAL_AFFINITY].count)
			cpuset_add(&finding->barred, pullers->cpus[i]);
	}
}

static bool conclude_on_nr_migrate(struct finding *finding, const struct scope *pullers)
{
	const struct value pinned = outcomes_of(pullers, WHEN_ANY).counts[OUTCOME_ALL_PINNED];
	const struct tunable_range tasks = read_tunable(pullers->account, TUNABLE_NR_MIGRATE);

	if (!tasks.is_known || tasks.least)
		return false;
	finding_conclude(finding, BASIS_MEASURED, NULL,
			 "nr_migrate %s, so the balancer looked at no task",
			 tasks.most ? "was 0 for a time" : "is 0");
	if (pinned.count)
		buf_printf(&finding->cause, ": %s%s attempts at %s ended as if all were pinned",
			   at_least(pinned), human_count(pinned.count).text, level_name(pullers));
	buf_putc(&finding->cause, '.');
	advise_on_nr_migrate(&finding->remedy, pullers->account);
	return true;
}

/* Those onto the CPUs that queued beside an idle one. `count` is 0 unless they are many. */
struct stray_wakeups {
	struct value count;
	double all;
	bool are_far;
};

static struct stray_wakeups find_stray_wakeups(const struct scope *queued)
{
	const struct value far = wakeups_beside_idle(queued, TARGET_BUSY, IDLE_CPU_OTHER_CACHE);
	struct stray_wakeups wakeups = { wakeups_beside_idle(queued, TARGET_BUSY,
							     IDLE_CPU_SAME_CACHE) };

	for (enum wake_choice choice = 0; choice < NR_CHOICES; choice++)
		wakeups.all += traced_count(
			queued, wakeup_counter(queued->account, WAKEUPS_BY_CHOICE + choice));
	wakeups.are_far = far.count > wakeups.count.count / 2;
	if ((double)wakeups.count.count < MAX(FEWEST_WAKEUPS, LEAST_WAKEUP_SHARE * wakeups.all))
		wakeups.count.count = 0;
	return wakeups;
}

static void put_wakeups(struct finding *finding, const struct account *account,
			const struct stray_wakeups *wakeups)
{
	if (!wakeups->count.count)
		return;
	buf_printf(&finding->cause, "%s%s%s of %s wake-ups queued on a busy CPU while one idled%s.",
		   finding->cause.len ? " Also, " : "", at_least(wakeups->count),
		   human_count(wakeups->count.count).text, human_whole(wakeups->all).text,
		   wakeups->are_far ? ", mostly in another cache, which a wake-up does not search"
				    : "");
	if (!wakeups->are_far && !finding->remedy.advice.len)
		advise_on_idle_search(&finding->remedy, account);
}

/* Appends the commonest way in which pulls of the waiters failed, if that outweighs the wake-ups.
 */
static void put_failed_pulls(struct finding *finding, const struct scope *pullers,
			     const struct parties *waiters, double stray_wakeups)
{
	const struct outcomes outcomes = outcomes_of(pullers, WHEN_NOT_BUSY);
	const struct refused refused = main_refusal(pullers, ~(1U << REFUSAL_DELAYED), waiters);
	const double moved = count_of(&outcomes, OUTCOME_MOVED),
		     too_big = count_of(&outcomes, OUTCOME_TOO_BIG);
	/* An attempt can refuse several tasks, and can refuse one and move the next. */
	const double all_refused =
		MIN(refused.by_idle_cpus, count_of(&outcomes, OUTCOME_ALL_PINNED) +
						  count_of(&outcomes, OUTCOME_ALL_REFUSED));
	const double most = MAX(all_refused, too_big);

	if (most < MAX(FEWEST_FAILURES, LEAST_FAILED_SHARE * (moved + all_refused + too_big)) ||
	    WAKEUPS_A_FAILURE * most <= stray_wakeups)
		return;
	buf_printf(&finding->cause, "%s %s, ", finding->cause.len ? " At" : "at",
		   level_name(pullers));
	if (all_refused >= too_big) {
		put_refused(&finding->cause, &refused, false);
		advise(finding, pullers, &refused);
	} else {
		buf_printf(&finding->cause,
			   "%s%s pulls by idle CPUs found only tasks that were too big for the "
			   "imbalance: the groups' loads were nearly even",
			   at_least(outcomes.attempts), human_whole(too_big).text);
	}
	buf_putc(&finding->cause, '.');
}

bool conclude_on_waste(struct finding *finding, const struct scope *queued,
		       const struct parties *waiters)
{
	const struct stray_wakeups wakeups = find_stray_wakeups(queued);
	struct pullers pullers = { 0 };

	find_pullers(&pullers, queued);
	if (pullers.cpus.len && !conclude_on_nr_migrate(finding, &pullers.scope)) {
		conclude_on_newidle(finding, &pullers.scope);
		put_failed_pulls(finding, &pullers.scope, waiters,
				 wakeups.are_far ? 0 : (double)wakeups.count.count);
		put_wakeups(finding, queued->account, &wakeups);
	}
	vec_free(&pullers.cpus);
	finding->explains_waste = finding->cause.len;
	if (finding->explains_waste)
		finding->basis = BASIS_MEASURED;
	return finding->explains_waste;
}

static void put_all_refused(struct finding *finding, const struct scope *pullers,
			    const struct parties *waiters)
{
	struct refused refused = main_refusal(pullers, ANY_REASON, waiters);

	if (!(refused.count > 0))
		refused = main_refusal(pullers, ANY_REASON, &(const struct parties){ 0 });
	if (!(refused.count > 0))
		return;
	buf_putc(&finding->cause, ' ');
	put_refused(&finding->cause, &refused, true);
	buf_putc(&finding->cause, '.');
	advise(finding, pullers, &refused);
	finding->explains_waste = refused.is_of_waiters && refused.reason != REFUSAL_DELAYED;
}

bool conclude_on_failures(struct finding *finding, const struct scope *pullers,
			  const struct parties *waiters)
{
	static const char *const phrases[NR_OUTCOMES] = {
		[OUTCOME_ONE_TASK] = "found at most one task on the source",
		[OUTCOME_TOO_BIG] = "found only tasks that were too big for the imbalance",
		[OUTCOME_ALL_REFUSED] = "had every task refused",
	};
	const struct outcomes outcomes = outcomes_of(pullers, WHEN_NOT_BUSY);
	const enum attempt_outcome most = commonest_from(&outcomes, OUTCOME_ONE_TASK);

	if (!phrases[most] || !outcomes.counts[most].count)
		return false;
	finding_conclude(finding, BASIS_MEASURED,
			 most == OUTCOME_ONE_TASK
				 ? "Such a failure is harmless, and needs no remedy."
				 : NULL,
			 "%s%s of them %s.", at_least(outcomes.attempts),
			 human_count(outcomes.counts[most].count).text, phrases[most]);
	if (most == OUTCOME_ALL_REFUSED)
		put_all_refused(finding, pullers, waiters);
	return true;
}

static void put_attempts(struct buf *out, const struct scope *pullers)
{
	const struct outcomes outcomes = outcomes_of(pullers, WHEN_NOT_BUSY);
	const double moved = count_of(&outcomes, OUTCOME_MOVED),
		     left = count_of(&outcomes, OUTCOME_NOT_ITS_TURN) +
			    count_of(&outcomes, OUTCOME_SERIALISED),
		     unseen = count_of(&outcomes, OUTCOME_NO_BUSIEST_GROUP) +
			      count_of(&outcomes, OUTCOME_NO_BUSIEST_QUEUE) +
			      count_of(&outcomes, OUTCOME_ONE_TASK);

	if (outcomes.attempts.count)
		buf_printf(
			out,
			" No refusal explains it. Of %s%s attempts by idle CPUs at %s, %s saw no "
			"queue, %s were another CPU's turn, %s could take no task and %s moved "
			"one.",
			at_least(outcomes.attempts), human_count(outcomes.attempts.count).text,
			level_name(pullers), human_whole(unseen).text, human_whole(left).text,
			human_whole((double)outcomes.attempts.count - unseen - left - moved).text,
			human_whole(moved).text);
}

void put_what_is_known(struct buf *out, const struct scope *queued)
{
	const struct account *account = queued->account;
	struct pullers pullers = { 0 };

	if (!trace_state(account)->wants_decisions && !schedstat_state(account)->absent)
		buf_puts(out, " 'record --decisions' measures why.");
	find_pullers(&pullers, queued);
	if (account_has_probe(account, PROBE_REFUSALS))
		put_attempts(out, &pullers.scope);
	vec_free(&pullers.cpus);
}
