#include "report/waiting/stages.h"

#include <math.h>

#include "lib/clock.h"
#include "report/sources/cpu_time.h"
#include "report/sources/trace/book.h"
#include "report/waiting/contender.h"

/* Real-time tasks are throttled once they have had 95% of a period. Sampling may see less. */
#define RT_THROTTLED_SHARE 0.8

/* One thread's waiting on one CPU. */
struct waiter {
	struct split *split;
	const struct thread_step *step;
	struct party party;
	uint32_t cpu;
	double own_rivals; /* the other threads of its process that are runnable when it is */
	uint64_t left_ns;  /* that has no cause yet */
};

/* Under 1 if earlier samples had no time for the thread. */
static double share_in_interval(const struct split *split, const struct thread_step *step)
{
	return step->span_ns > split->interval->elapsed
		       ? (double)split->interval->elapsed / (double)step->span_ns
		       : 1;
}

static void book(struct waiter *w, struct logged_part part)
{
	part.cpu = (uint16_t)w->cpu;
	w->left_ns -= part.ns;
	w->split->cpus.at[w->cpu].inferred[part.cause] += part.ns;
	split_book_part(w->split, w->step, part);
}

static void book_quota(const struct waiter *w, struct quotas *quotas, uint64_t ns)
{
	w->split->cpus.at[w->cpu].inferred[CAUSE_QUOTA] += ns;
	quota_book(w->split, quotas, w->step,
		   (struct logged_part){ ns, .cpu = (uint16_t)w->cpu, .cause = CAUSE_QUOTA });
}

/* Of two FIFO threads of one priority, the one that runs keeps the CPU. */
static bool can_delay(const struct runner *runner, const struct party *victim)
{
	const struct party *holder = &runner->party;

	if (runner->is_unknown || !policy_is_real_time(victim->policy) ||
	    holder->policy == POLICY_DEADLINE)
		return true;
	return policy_has_rt_priority(holder->policy) && victim->policy != POLICY_DEADLINE &&
	       holder->priority >= victim->priority;
}

/* How a runner compares with the others as the cause of a thread's waiting. */
struct claim {
	double expected_ns; /* if they were runnable independently of each other */
	double most_ns;
	double weight_ratio;
	double rivals; /* its threads that are runnable when this one is */
};

static uint64_t pair_key(const struct waiter *w, const struct runner *runner)
{
	return hash_bytes(runner->key, &w->party.tid, sizeof(w->party.tid));
}

/* A wait that was open may be for what it ran in the interval before, and was not blamed for. */
static double unblamed_before_ns(const struct waiter *w, const struct runner *runner)
{
	const size_t blamed_us = map_get(&w->split->blamed_before_us, pair_key(w, runner));

	return w->step->was_queued ? fmax(runner->ran_before_ns - (double)blamed_us * NS_PER_US, 0)
				   : 0;
}

static struct claim claim_of(const struct waiter *w, const struct runner *runner, bool is_own)
{
	const struct party *holder = &runner->party;
	const double elapsed = (double)MAX(w->split->interval->elapsed, 1),
		     share = share_in_interval(w->split, w->step);
	const double ran_ns = share * (double)MAX(w->step->ran_ns, 1),
		     runnable_ns = ran_ns + share * (double)w->step->wait_ns;
	const double others_ran_ns = runner->ran_ns - (is_own ? ran_ns : 0);
	const double others_runnable_ns =
		fmax(runner->runnable_ns - (is_own ? runnable_ns : 0), others_ran_ns);
	const struct weights weights = weights_between(w->split->account, holder, &w->party);
	struct claim claim = {
		.most_ns = others_ran_ns + unblamed_before_ns(w, runner),
		.weight_ratio = runner->is_unknown ? 1 : weights.ratio,
	};
	double rivals = others_runnable_ns / elapsed;

	if (runner->threads <= is_own || !(others_ran_ns > 0) || !can_delay(runner, &w->party))
		return (struct claim){ 0 };
	/* The threads of one process mostly get their work together. */
	if (holder->pid == w->party.pid)
		rivals = fmin(others_runnable_ns / runnable_ns, runner->threads - is_own);
	if (weights.holder_is_in_group)
		rivals = fmin(rivals, 1);
	claim.rivals = rivals;
	if (weights.victim_is_in_group)
		rivals *= 1 + w->own_rivals;
	claim.expected_ns = claim.weight_ratio > 0 && !runner->is_unknown
				    ? rivals * claim.weight_ratio * ran_ns
				    : others_ran_ns / elapsed * runnable_ns;
	return claim;
}

/* In proportion to what is expected of each, but none gets more than its most. Gives their sum. */
static double settle_claims(const struct claim *claims, size_t count, double total_ns,
			    double *given)
{
	double left_ns = total_ns;
	bool is_capped = true;

	memset(given, 0, count * sizeof(*given));
	while (is_capped && left_ns >= 1) {
		const double round_ns = left_ns;
		double expected_ns = 0;

		for (size_t i = 0; i < count; i++)
			expected_ns += given[i] < claims[i].most_ns ? claims[i].expected_ns : 0;
		is_capped = false;
		for (size_t i = 0; i < count && expected_ns > 0; i++) {
			const double more_ns = round_ns * claims[i].expected_ns / expected_ns;

			if (given[i] >= claims[i].most_ns)
				continue;
			is_capped |= given[i] + more_ns >= claims[i].most_ns;
			left_ns -= fmin(more_ns, claims[i].most_ns - given[i]);
			given[i] = fmin(given[i] + more_ns, claims[i].most_ns);
		}
	}
	return left_ns < 1 ? total_ns : total_ns - left_ns;
}

static void blame_runners(struct waiter *w)
{
	const uint64_t most_ns = w->left_ns;
	const struct split_cpu *cpu = &w->split->cpus.at[w->cpu];
	const struct runner *own = runner_of(w->split, &w->party, w->cpu);
	struct runner *runners = cpu->nr_runners ? &w->split->runners.at[cpu->first_runner] : NULL;
	struct claim claims[MOST_RUNNERS];
	double given[MOST_RUNNERS], sum_ns;
	uint64_t shares[MOST_RUNNERS];

	w->own_rivals = own ? claim_of(w, own, true).rivals : 0;
	for (uint32_t i = 0; i < cpu->nr_runners; i++)
		claims[i] = claim_of(w, &runners[i], &runners[i] == own);
	sum_ns = settle_claims(claims, cpu->nr_runners, (double)most_ns, given);
	divide(sum_ns < (double)most_ns ? (uint64_t)sum_ns : most_ns, given, cpu->nr_runners,
	       shares);
	for (uint32_t i = 0; i < cpu->nr_runners; i++) {
		const uint64_t own_ns = &runners[i] == own ? w->step->ran_ns : 0;

		if (!shares[i] || runners[i].is_unknown)
			continue;
		book(w,
		     (struct logged_part){ shares[i], 0, split_log_runner(w->split, &runners[i]),
					   (float)claims[i].weight_ratio,
					   .cause = cause_behind(&w->party, &runners[i].party) });
		if (thread_is_queued(w->step->reading))
			map_put(&w->split->blamed_us, pair_key(w, &runners[i]),
				(size_t)((shares[i] + own_ns) / NS_PER_US + 1));
	}
}

/* True if it, and the other real-time tasks there, have run enough to be throttled. */
static bool may_have_spent_budget(const struct waiter *w)
{
	const struct split_cpu *cpu = &w->split->cpus.at[w->cpu];
	const struct thread_step *step = w->step;
	double ran_ns = 0;

	if (w->party.policy == POLICY_DEADLINE)
		return step->ran_ns >= step->slices * w->party.runtime_ns / 2;
	for (uint32_t i = cpu->first_runner; i < cpu->first_runner + cpu->nr_runners; i++)
		if (policy_is_real_time(w->split->runners.at[i].party.policy))
			ran_ns += w->split->runners.at[i].ran_ns +
				  w->split->runners.at[i].ran_before_ns;
	return policy_has_rt_priority(w->party.policy) &&
	       ran_ns >=
		       RT_THROTTLED_SHARE * (double)MIN(w->split->interval->elapsed, NS_PER_SECOND);
}

static void infer_stay(struct split *split, struct quotas *quotas, const struct stay *stay)
{
	const struct thread_step *step = &split->steps->at[stay->step];
	const struct cpu_use use = cpu_time_latest(split->account, stay->cpu);
	const double interrupted =
		use.busy_ns ? fmin((double)use.interrupt_ns / (double)use.busy_ns, 1) : 0;
	const uint64_t quota_ns = step->traced ? 0 : quota_part(split, quotas, stay);
	struct waiter w = { split, step, split_victim(split, step), stay->cpu,
			    .left_ns = stay->ns - quota_ns };

	if (!step->traced && !quota_ns && quota_is_unread(split, step)) {
		book(&w, (struct logged_part){ w.left_ns, .cause = CAUSE_UNKNOWN });
		return;
	}
	book(&w, (struct logged_part){ MIN((uint64_t)fmin((double)w.left_ns * interrupted,
							  (double)use.interrupt_ns),
					   w.left_ns),
				       .cause = CAUSE_INTERRUPT });
	blame_runners(&w);
	if (quota_ns) {
		/* What no runner can have caused may be a quota's too. */
		const uint64_t more_ns =
			MIN(w.left_ns, minus_or_zero(quota_most(split, step), quota_ns));

		w.left_ns -= more_ns;
		book_quota(&w, quotas, quota_ns + more_ns);
	}
	book(&w,
	     (struct logged_part){ w.left_ns, .cause = may_have_spent_budget(&w) ? CAUSE_BUDGET
										 : CAUSE_UNKNOWN });
}

/* A thread's waiting that no CPU has room for stays on its own. */
static void place_waiting(const struct split *split, const uint64_t *amounts, struct stays *stays)
{
	AUTO_FREE uint64_t *room = xcalloc(split->cpus.len, sizeof(*room));
	AUTO_FREE uint64_t *left = xmemdup(amounts, split->steps->len + 1, sizeof(*left));
	AUTO_FREE size_t *own = xcalloc(split->steps->len + 1, sizeof(*own)); /* a stay plus one */

	for (size_t cpu = 0; cpu < split->cpus.len; cpu++)
		room[cpu] = split_cpu_rest(&split->cpus.at[cpu]);
	split_place(split, amounts, room, 0, stays);
	for (size_t i = stays->len; i--;) {
		left[stays->at[i].step] -= stays->at[i].ns;
		own[stays->at[i].step] = i + 1;
	}
	for (uint32_t i = 0; i < split->steps->len; i++) {
		const uint32_t cpu = split->steps->at[i].reading->cpu;

		if (own[i])
			stays->at[own[i] - 1].ns += left[i];
		else if (left[i])
			*vec_add(stays) =
				(struct stay){ i, cpu < split->cpus.len ? cpu : 0, left[i] };
	}
}

void infer_causes(struct split *split, struct quotas *quotas, uint64_t *amounts)
{
	struct stays stays = { 0 };

	map_free(&split->blamed_before_us);
	split->blamed_before_us = split->blamed_us;
	split->blamed_us = (struct map){ 0 };
	/* Nothing is known of what a thread waited for in the intervals that it was not read in. */
	for (size_t i = 0; i < split->steps->len; i++) {
		const uint64_t earlier_ns =
			(uint64_t)((double)amounts[i] *
				   (1 - share_in_interval(split, &split->steps->at[i])));

		split_book_to_thread(split, split->steps->at[i].slot,
				     (struct logged_part){ earlier_ns, .cause = CAUSE_UNKNOWN });
		amounts[i] -= earlier_ns;
	}
	place_waiting(split, amounts, &stays);
	vec_for_each(stay, &stays)
		quota_add_stay(split, quotas, stay);
	vec_for_each(stay, &stays)
		infer_stay(split, quotas, stay);
	if (!account_is_traced(split->account))
		quota_infer_unsampled(split, quotas);
	vec_free(&stays);
}
