#include "report/findings/refusals.h"

#include "lib/human.h"

static bool is_among(const struct party *process, const struct parties *waiters)
{
	vec_for_each(waiter, waiters)
		if (process->pid && waiter->pid ? process->pid == waiter->pid
						: streq(process->name, party_process_name(waiter)))
			return true;
	return !waiters->len;
}

struct refused count_refused(const struct scope *pullers, enum refusal reason,
			     const struct parties *waiters)
{
	AUTO_TALLY struct party_tally tally = { 0 };
	struct refused refused = { reason, .is_exact = tally_refused(&tally, pullers, reason),
				   .is_of_waiters = waiters->len };

	vec_for_each(process, &tally.all) {
		if (!is_among(process, waiters))
			continue;
		refused.most = refused.count > 0 ? refused.most : *process;
		refused.count += process->amount;
	}
	/* A process's count is of all idle types. */
	if (refused.count > 0)
		refused.by_idle_cpus =
			(double)refusals_of(pullers, WHEN_NOT_BUSY).counts[reason].count *
			refused.count / tally.total;
	return refused;
}

struct refused main_refusal(const struct scope *pullers, unsigned reasons,
			    const struct parties *waiters)
{
	const struct refusals all = refusals_of(pullers, WHEN_NOT_BUSY);
	struct refused most = { 0 };

	for (enum refusal reason = 0; reason < REFUSAL_RUNNING; reason++) {
		struct refused refused;

		if (!(reasons >> reason & 1) || !all.counts[reason].count)
			continue;
		refused = count_refused(pullers, reason, waiters);
		most = refused.by_idle_cpus > most.by_idle_cpus ? refused : most;
	}
	return most;
}

static void put_times(struct buf *out, const struct refused *refused)
{
	buf_printf(out, "%s%s time%s", refused->is_exact ? "" : "at least ",
		   human_whole(refused->count).text, refused->count == 1 ? "" : "s");
}

void put_refused(struct buf *out, const struct refused *refused, bool begins)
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
	/* A delayed task was not waiting then. */
	const bool waited = refused->is_of_waiters && refused->reason != REFUSAL_DELAYED;
	const char *const subjects[2][2] = { { "tasks", "Tasks" },
					     { "those that waited", "Those that waited" } };

	buf_printf(out, "%s were refused %s ", subjects[waited][begins], phrases[refused->reason]);
	put_times(out, refused);
	buf_puts(out, ", above all ");
	party_put(out, &refused->most);
}

void put_affinity_refusals(struct buf *out, const struct scope *pullers,
			   const struct parties *waiters)
{
	const struct refused refused = count_refused(pullers, REFUSAL_AFFINITY, waiters);

	if (!(refused.count > 0))
		return;
	buf_puts(out, " The balancer refused them ");
	put_times(out, &refused);
	buf_puts(out, " for affinity.");
}
