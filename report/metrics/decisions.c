#include "report/metrics/decisions.h"

#include <math.h>

#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"

/* One counter, summed over idle types. */
struct typed_sum {
	struct value value;
	uint64_t exact;
	bool has_exact;
};

static uint64_t plus_or_most(uint64_t a, uint64_t b)
{
	return a + MIN(b, UINT64_MAX - a);
}

/* `counter` is that of TYPE_BUSY, and each next type's is `stride` further on. */
static struct typed_sum sum_types(const struct scope *scope, struct counter counter, size_t stride,
				  unsigned idle_types)
{
	struct typed_sum all = { 0 };

	for (enum idle_type type = 0; type < NR_IDLE_TYPES; type++, counter.index += stride) {
		const struct counter_sum sum = idle_types >> type & 1 ? scope_sum(scope, counter)
								      : (struct counter_sum){ 0 };

		if (!sum.counted)
			continue;
		all.value = value_count(plus_or_most(all.value.count, sum.total));
		all.value.bound = sum.gaps || scope->partial;
		all.exact = plus_or_most(all.exact, sum.exact);
		all.has_exact |= !sum.never_exact || sum.exact;
	}
	return all;
}

struct value counter_value(const struct scope *scope, struct counter counter)
{
	return sum_types(scope, counter, 0, 1 << TYPE_BUSY).value;
}

struct value wakeups_beside_idle(const struct scope *scope, enum wake_target target,
				 enum idle_cpu nearest)
{
	struct value all = { 0 };

	for (enum wake_choice choice = 0; choice < NR_CHOICES; choice++) {
		for (enum idle_cpu idle = nearest; idle < NR_IDLE_CPUS; idle++) {
			const uint64_t before = all.count;

			all = counter_value(
				scope,
				wakeup_counter(scope->account, PLACEMENT_AT(choice, target, idle)));
			all.count = plus_or_most(all.count, before);
		}
	}
	return all;
}

static struct typed_sum lb_sum(const struct scope *scope, enum lb_field field, unsigned idle_types)
{
	return sum_types(scope, schedstat_domain_counter(scope->account, field), NR_LB_FIELDS,
			 idle_types);
}

/*
 * Only the exact intervals can be subtracted. The kernel's text is not read at one instant, so the
 * parts can pass the whole by a few.
 */
static struct typed_sum rest_of(struct typed_sum whole, struct typed_sum a, struct typed_sum b)
{
	whole.exact = minus_or_zero(whole.exact, plus_or_most(a.exact, b.exact));
	whole.value.count = whole.exact;
	return whole.has_exact ? whole : (struct typed_sum){ 0 };
}

static struct value divide_counters(struct typed_sum *parts, const struct scope *scope,
				    unsigned idle_types)
{
	const struct typed_sum attempts = lb_sum(scope, LB_COUNT, idle_types),
			       balanced = lb_sum(scope, LB_BALANCED, idle_types);

	parts[OUTCOME_FAILED] = lb_sum(scope, LB_FAILED, idle_types);
	parts[OUTCOME_NO_BUSIEST_GROUP] = lb_sum(scope, LB_NOBUSYG, idle_types);
	parts[OUTCOME_NO_BUSIEST_QUEUE] = lb_sum(scope, LB_NOBUSYQ, idle_types);
	parts[OUTCOME_MOVED] = rest_of(attempts, balanced, parts[OUTCOME_FAILED]);
	parts[OUTCOME_NOT_ITS_TURN] =
		rest_of(balanced, parts[OUTCOME_NO_BUSIEST_GROUP], parts[OUTCOME_NO_BUSIEST_QUEUE]);
	return attempts.value;
}

static struct value read_probe(struct typed_sum *parts, const struct scope *scope,
			       unsigned idle_types)
{
	struct value attempts = { 0 };

	for (enum attempt_outcome i = 0; i < NR_OUTCOMES; i++) {
		const uint64_t before = attempts.count;

		if (!outcome_is_known(scope->account, i))
			continue;
		parts[i] = sum_types(scope, decision_counter(scope->account, OUTCOME_AT(0, i)),
				     NR_OUTCOMES, idle_types);
		attempts = parts[i].value;
		attempts.count = plus_or_most(attempts.count, before);
	}
	return attempts;
}

bool outcome_is_known(const struct account *account, enum attempt_outcome outcome)
{
	if (outcome == OUTCOME_SERIALISED || outcome == OUTCOME_ALL_PINNED)
		return account_has_probe(account, PROBE_OUTCOMES);
	return outcome < OUTCOME_ONE_TASK ||
	       account_has_probe(account, PROBE_REFUSALS) == (outcome != OUTCOME_FAILED);
}

struct outcomes outcomes_of(const struct scope *scope, unsigned idle_types)
{
	struct typed_sum parts[NR_OUTCOMES] = { 0 };
	struct outcomes outcomes = { account_has_probe(scope->account, PROBE_OUTCOMES)
					     ? read_probe(parts, scope, idle_types)
					     : divide_counters(parts, scope, idle_types) };
	double exact = 0;

	array_for_each(part, parts)
		exact += (double)part->exact;
	for (enum attempt_outcome i = 0; i < NR_OUTCOMES; i++) {
		outcomes.counts[i] = parts[i].value;
		outcomes.shares[i] = exact > 0 ? (double)parts[i].exact / exact : NAN;
	}
	return outcomes;
}

enum attempt_outcome commonest_from(const struct outcomes *outcomes, enum attempt_outcome first)
{
	enum attempt_outcome most = first;

	for (enum attempt_outcome i = most; i < NR_OUTCOMES; i++)
		if (outcomes->counts[i].count > outcomes->counts[most].count)
			most = i;
	return most;
}

static int commonest_first(const void *left, const void *right, void *context)
{
	const enum refusal a = *(const enum refusal *)left, b = *(const enum refusal *)right;
	const struct value *counts = context;

	if (counts[a].count == counts[b].count ||
	    (counts[a].count && counts[b].count && MAX(a, b) == REFUSAL_RUNNING))
		return COMPARE(a, b);
	return COMPARE(counts[b].count, counts[a].count);
}

struct refusals refusals_of(const struct scope *scope, unsigned idle_types)
{
	struct refusals refusals = { 0 };

	for (enum refusal i = 0; i < NR_REFUSALS; i++) {
		refusals.order[i] = i;
		if (account_has_probe(scope->account,
				      i == REFUSAL_LLC_PREFERENCE ? PROBE_LLC : PROBE_REFUSALS))
			refusals.counts[i] =
				sum_types(scope, decision_counter(scope->account, REFUSAL_AT(0, i)),
					  NR_REFUSALS, idle_types)
					.value;
	}
	qsort_r(refusals.order, NR_REFUSALS, sizeof(*refusals.order), commonest_first,
		refusals.counts);
	return refusals;
}

struct refused_search {
	struct party_tally *tally;
	struct cpuset cpus;
	uint32_t level;
	enum refusal reason;
};

static void add_refused(void *context, struct substr record, bool is_last)
{
	const struct logged_refusal *first = (const void *)record.at;
	const struct refused_search *search = context;

	(void)is_last;
	for (const struct logged_refusal *entry = first;
	     entry < first + record.len / sizeof(*first); entry++) {
		struct party party = { PARTY_PROCESS, .pid = entry->process.pid,
				       .policy = POLICY_UNKNOWN };

		if (entry->process.reason != search->reason ||
		    !cpuset_has(&search->cpus, entry->process.cpu) ||
		    (search->level != ALL_LEVELS && search->level != entry->level))
			continue;
		memcpy(party.name, entry->process.name, sizeof(entry->process.name));
		party_tally_add(search->tally, party, (double)entry->process.count);
	}
}

bool tally_refused(struct party_tally *tally, const struct scope *scope, enum refusal reason)
{
	struct refused_search search = { tally, .level = scope->level, .reason = reason };

	if (!account_has_probe(scope->account, PROBE_REFUSALS))
		return false;
	scope_cpuset(scope, &search.cpus);
	interval_log_visit(&trace_state(scope->account)->decisions.refused, scope->window,
			   add_refused, &search);
	cpuset_free(&search.cpus);
	party_tally_rank(tally);
	return !tally->is_cut && !trace_losses(scope->account, scope->window, LOST_DECISIONS) &&
	       !trace_losses(scope->account, scope->window, LOST_REFUSED);
}
