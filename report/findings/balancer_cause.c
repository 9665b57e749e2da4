#include "report/findings/balancer_cause.h"

#include "lib/human.h"
#include "report/findings/no_newidle.h"
#include "report/findings/remedies/tunables.h"
#include "report/sources/schedstat/book.h"

/* A way to fail is the cause if so many pulls failed so, and this share of them. */
#define FEWEST_FAILURES 3
#define LEAST_FAILED_SHARE 0.2
/* Wake-ups are a cause if so many passed over an idle CPU, and this share of them. */
#define FEWEST_WAKEUPS 20
#define LEAST_WAKEUP_SHARE 0.1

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

const char *advice_on_measuring(const struct account *account)
{
	return trace_state(account)->wants_decisions ||
			       (account_is_traced(account) && schedstat_state(account)->absent)
		       ? NULL
		       : "'record --decisions' measures why.";
}

static bool is_among(const struct party *process, const struct parties *waiters)
{
	vec_for_each(waiter, waiters)
		if (process->pid && waiter->pid ? process->pid == waiter->pid
						: streq(process->name, party_process_name(waiter)))
			return true;
	return !waiters->len;
}

/* The refusals for one reason. */
struct refused {
	enum refusal reason;
	double all, of_waiters;
	struct party most; /* of the waiters */
	bool is_exact, has_waiters;
};

static struct refused count_refused(const struct scope *pullers, enum refusal reason,
				    const struct parties *waiters)
{
	AUTO_TALLY struct party_tally tally = { 0 };
	struct refused refused = { reason, .is_exact = tally_refused(&tally, pullers, reason),
				   .has_waiters = waiters->len };

	refused.all = tally.total;
	vec_for_each(process, &tally.all) {
		if (!is_among(process, waiters))
			continue;
		refused.most = refused.of_waiters > 0 ? refused.most : *process;
		refused.of_waiters += process->amount;
	}
	return refused;
}

static void put_times(struct buf *out, const struct refused *refused)
{
	buf_printf(out, "%s%s time%s", refused->is_exact ? "" : "at least ",
		   human_whole(refused->of_waiters).text, refused->of_waiters == 1 ? "" : "s");
}

void put_affinity_refusals(struct buf *out, const struct scope *pullers,
			   const struct parties *waiters)
{
	const struct refused refused = count_refused(pullers, REFUSAL_AFFINITY, waiters);

	if (!(refused.of_waiters > 0))
		return;
	buf_puts(out, " The balancer refused them ");
	put_times(out, &refused);
	buf_puts(out, " for affinity.");
}

/*
 * Of the waiters. `share` is their part of all the refusals that name a process. A delayed task was
 * not waiting, so it counts only `with_delayed`.
 */
static struct refused main_refusal(const struct scope *pullers, const struct parties *waiters,
				   bool with_delayed, double *share)
{
	const struct refusals by_idle_cpus = refusals_of(pullers, WHEN_NOT_BUSY);
	struct refused most = { REFUSAL_RUNNING };
	double all = 0, of_waiters = 0, most_weight = 0;

	/* A process's count is of all idle types, so it is scaled to the refusals by idle CPUs. */
	for (enum refusal reason = 0; reason < REFUSAL_RUNNING; reason++) {
		const double count = (double)by_idle_cpus.counts[reason].count;
		const struct refused refused =
			count > 0 && (with_delayed || reason != REFUSAL_DELAYED)
				? count_refused(pullers, reason, waiters)
				: (struct refused){ 0 };
		const double weight =
			refused.all > 0 ? count * refused.of_waiters / refused.all : 0;

		all += count;
		of_waiters += weight;
		if (weight > most_weight) {
			most_weight = weight;
			most = refused;
		}
	}
	*share = all > 0 ? of_waiters / all : 1;
	return most;
}

static void bar_refusing_cpus(struct finding *finding, const struct scope *pullers)
{
	for (uint32_t i = 0; i < pullers->nr_cpus; i++) {
		const struct scope own = scope_narrow(pullers, &pullers->cpus[i], 1);

		if (refusals_of(&own, WHEN_NOT_BUSY).counts[REFUSAL_AFFINITY].count)
			cpuset_add(&finding->barred, pullers->cpus[i]);
	}
}

static void put_refusal(struct finding *finding, const struct scope *pullers,
			const struct refused *refused)
{
	static const char *const phrases[NR_REFUSALS] = {
		[REFUSAL_AFFINITY] = "for affinity",
		[REFUSAL_CACHE_HOT] = "as cache-hot",
		[REFUSAL_THROTTLED] = "as throttled",
		[REFUSAL_PER_CPU] = "as per-CPU kernel threads",
		[REFUSAL_DELAYED] = "as blocked but not yet dequeued",
		[REFUSAL_LLC_PREFERENCE] = "for LLC preference",
		[REFUSAL_OTHER] = "as not eligible, or for another uncounted reason,",
	};

	buf_printf(&finding->cause, " %s were refused %s ",
		   refused->has_waiters ? "Those that waited" : "Tasks", phrases[refused->reason]);
	put_times(&finding->cause, refused);
	buf_puts(&finding->cause, ", above all ");
	party_put(&finding->cause, &refused->most);
	buf_putc(&finding->cause, '.');
	advise_on_refusal(&finding->remedy, pullers->account->info, refused->reason);
}

void put_main_refusal(struct finding *finding, const struct scope *pullers, enum refusal reason)
{
	const struct refused refused = count_refused(pullers, reason, &(const struct parties){ 0 });

	if (refused.of_waiters > 0)
		put_refusal(finding, pullers, &refused);
}

static double count_of(const struct outcomes *outcomes, enum attempt_outcome outcome)
{
	return (double)outcomes->counts[outcome].count;
}

static void put_refused_pulls(struct finding *finding, const struct scope *pullers,
			      const struct refused *refused)
{
	if (refused->reason == REFUSAL_RUNNING) {
		buf_puts(&finding->cause,
			 refusals_of(pullers, WHEN_NOT_BUSY).counts[REFUSAL_RUNNING].count
				 ? "found no fair task on the source but the running one."
				 : "looked at no task: the source had no fair one, or nr_migrate "
				   "was 0.");
		return;
	}
	buf_puts(&finding->cause, "had every task refused.");
	put_refusal(finding, pullers, refused);
	if (refused->reason == REFUSAL_AFFINITY && refused->has_waiters)
		bar_refusing_cpus(finding, pullers);
	else if (refused->reason == REFUSAL_AFFINITY)
		remedy_advise(&finding->remedy, "Check taskset, cpusets and CPUAffinity=.");
}

/* For a level at which few pulls failed. */
static void put_nothing_to_pull(struct buf *out, const struct outcomes *outcomes)
{
	const double unseen = count_of(outcomes, OUTCOME_NO_BUSIEST_GROUP) +
			      count_of(outcomes, OUTCOME_NO_BUSIEST_QUEUE) +
			      count_of(outcomes, OUTCOME_ONE_TASK);

	buf_printf(
		out,
		"of %s%s attempts by idle CPUs, %s saw no queue to pull from and %s moved a task.",
		outcomes->attempts.bound ? "at least " : "",
		human_count(outcomes->attempts.count).text, human_whole(unseen).text,
		human_whole(count_of(outcomes, OUTCOME_MOVED)).text);
}

/* Of the idle and newidle attempts. `is_first` says that it begins the cause. */
static void put_outcome(struct finding *finding, const struct scope *pullers,
			const struct parties *waiters, bool is_first)
{
	const struct outcomes outcomes = outcomes_of(pullers, WHEN_NOT_BUSY);
	const double all_refused =
		count_of(&outcomes, OUTCOME_ALL_PINNED) + count_of(&outcomes, OUTCOME_ALL_REFUSED);
	const double one_task = count_of(&outcomes, OUTCOME_ONE_TASK),
		     too_big = count_of(&outcomes, OUTCOME_TOO_BIG);
	const double pulls = count_of(&outcomes, OUTCOME_MOVED) + all_refused + one_task + too_big;
	double share;
	const struct refused refused =
		main_refusal(pullers, waiters, finding->is_of_balancer, &share);
	/* A source with one task explains a failed pull, but it had no task waiting. */
	const double most =
		MAX(MAX(share * all_refused, too_big), finding->is_of_balancer * one_task);
	const bool is_refused = most == share * all_refused;
	const bool is_few = most < MAX(FEWEST_FAILURES, LEAST_FAILED_SHARE * pulls);

	if (is_few && !is_first)
		return;
	buf_printf(&finding->cause, "%s %s, ", is_first ? "at" : " At",
		   pullers->account->levels.at[pullers->level].name);
	if (is_few) {
		put_nothing_to_pull(&finding->cause, &outcomes);
		return;
	}
	buf_printf(&finding->cause, "%s%s of %s pulls by idle CPUs ",
		   outcomes.attempts.bound ? "at least " : "",
		   human_whole(is_refused ? all_refused : most).text, human_whole(pulls).text);
	if (is_refused) {
		put_refused_pulls(finding, pullers, &refused);
	} else if (most == too_big) {
		buf_puts(&finding->cause, "found only tasks that were too big for the imbalance: "
					  "the groups' loads were nearly even.");
	} else {
		buf_puts(&finding->cause, "found at most one task on the source.");
		remedy_advise(&finding->remedy, "Such a failure is harmless, and needs no remedy.");
	}
}

static void put_wakeups(struct finding *finding, const struct scope *queued)
{
	const struct value beside = wakeups_beside_idle(queued, TARGET_BUSY, IDLE_CPU_SAME_CACHE),
			   far = wakeups_beside_idle(queued, TARGET_BUSY, IDLE_CPU_OTHER_CACHE);
	const bool are_far = far.count > beside.count / 2;
	double all = 0;

	for (enum wake_choice choice = 0; choice < NR_CHOICES; choice++)
		all += traced_count(queued,
				    wakeup_counter(queued->account, WAKEUPS_BY_CHOICE + choice));
	if (beside.count < FEWEST_WAKEUPS || (double)beside.count < LEAST_WAKEUP_SHARE * all)
		return;
	buf_printf(&finding->cause, " Also, %s%s of %s wake-ups queued beside an idle CPU%s.",
		   beside.bound ? "at least " : "", human_count(beside.count).text,
		   human_whole(all).text, are_far ? ", mostly one of another cache" : "");
	if (!are_far && !finding->remedy.advice.len)
		advise_on_idle_search(&finding->remedy, queued->account->info);
}

static bool conclude_on_nr_migrate(struct finding *finding, const struct scope *pullers)
{
	const struct value pinned = outcomes_of(pullers, WHEN_ANY).counts[OUTCOME_ALL_PINNED];
	uint64_t tasks;

	if (!read_tunable(pullers->account->info, "nr_migrate", &tasks) || tasks)
		return false;
	finding_conclude(finding, BASIS_MEASURED, NULL,
			 "nr_migrate is 0, so the balancer looks at no task");
	if (pinned.count)
		buf_printf(&finding->cause, ": %s%s attempts at %s ended as if all were pinned",
			   pinned.bound ? "at least " : "", human_count(pinned.count).text,
			   pullers->account->levels.at[pullers->level].name);
	buf_putc(&finding->cause, '.');
	advise_on_nr_migrate(&finding->remedy, pullers->account->info);
	return true;
}

static bool has_outcomes(const struct scope *pullers)
{
	const struct value attempts = outcomes_of(pullers, WHEN_NOT_BUSY).attempts;

	return account_has_probe(pullers->account, PROBE_REFUSALS) &&
	       (attempts.count || !attempts.bound);
}

bool conclude_on_balancer(struct finding *finding, const struct scope *queued,
			  const struct parties *waiters)
{
	AUTO_CPUSET struct cpuset spanned = { 0 };
	VEC(uint32_t) cpus = { 0 };
	struct scope pullers;
	bool is_known;

	for (uint32_t i = 0; i < queued->nr_cpus; i++) {
		const struct span *span =
			hierarchy_span(&queued->account->hierarchy, queued->cpus[i], queued->level);

		if (span)
			cpuset_or(&spanned, &span->cpus);
	}
	cpuset_for_each(cpu, &spanned)
		*vec_add(&cpus) = cpu;
	pullers = scope_narrow(queued, cpus.at, (uint32_t)cpus.len);
	is_known = cpus.len && conclude_on_nr_migrate(finding, &pullers);
	if (cpus.len && !is_known) {
		is_known = conclude_on_newidle(finding, &pullers);
		if (has_outcomes(&pullers)) {
			finding->basis = BASIS_MEASURED;
			put_outcome(finding, &pullers, waiters, !is_known);
			put_wakeups(finding, queued);
			is_known = true;
		}
	}
	vec_free(&cpus);
	finding->explains_waste = is_known;
	return is_known;
}
