#include "report/metrics/scope.h"

#include <math.h>

#include "report/sources/schedstat/book.h"
#include "report/sources/threads/book.h"
#include "report/sources/trace/trace.h"
#include "report/waiting/waiting.h"

struct scope scope_at_level(const struct scope *scope, uint32_t level)
{
	struct scope other = *scope;

	other.level = level;
	return other;
}

void scope_cpuset(const struct scope *scope, struct cpuset *cpus)
{
	cpuset_clear(cpus);
	for (uint32_t i = 0; i < scope->nr_cpus; i++)
		cpuset_add(cpus, scope->cpus[i]);
}

/* The groups that hold a counter: its own, or those of the scope's levels. Gives how many. */
static inline size_t groups_of(const struct scope *scope, struct counter counter,
			       const uint32_t **groups, uint32_t *own)
{
	const struct ledger_group *parent = &scope->window->ledger->groups.at[counter.group];

	if (counter.owner == OF_DOMAIN && scope->level == ALL_LEVELS) {
		*groups = parent->levels.at;
		return parent->levels.len;
	}
	*own = counter.owner == OF_DOMAIN
		       ? ledger_level_group(scope->window->ledger, counter.group, scope->level)
		       : counter.group;
	*groups = own;
	return 1;
}

static struct counter_sum member_sum(const struct scope *scope, struct counter counter)
{
	const struct scope_member *member = &scope->member;

	for (uint32_t i = 0; i < member->width; i++) {
		const bool is_bound = member->bounds >> i & 1;

		if (member->lacks >> i & 1 || member->counters[i].group != counter.group ||
		    member->counters[i].index != counter.index)
			continue;
		return (struct counter_sum){
			.total = member->gains[i],
			.exact = member->gains[i],
			.extrapolated = (double)member->gains[i],
			.counted = 1,
			.gaps = is_bound,
			.entries = 1,
			.never_exact = is_bound && window_cell(scope->window, CELL_INTERVALS) == 1,
		};
	}
	return (struct counter_sum){ 0 };
}

struct counter_sum scope_sum(const struct scope *scope, struct counter counter)
{
	struct counter_sum sum = { 0 };
	const uint32_t *groups;
	uint32_t own;

	if (scope->kind == SCOPE_MEMBER)
		return member_sum(scope, counter);
	if (counter.owner & OF_MEMBERS)
		return sum;
	if (counter.owner == OF_BUS && scope->kind == SCOPE_MACHINE)
		window_sum(scope->window, counter.group, counter.index, NULL, 0, &sum);
	else if (scope->nr_cpus && (counter.owner == OF_BUS) == (scope->kind == SCOPE_BUS))
		for (size_t i = 0, count = groups_of(scope, counter, &groups, &own); i < count; i++)
			window_sum(scope->window, groups[i], counter.index, scope->cpus,
				   scope->nr_cpus, &sum);
	return sum;
}

void scope_add_histogram(struct histogram *sum, const struct scope *scope)
{
	if (scope->kind != SCOPE_MEMBER)
		trace_add_histograms(sum, scope->account, scope->window, scope->cpus,
				     scope->nr_cpus);
	else if (scope->member.histogram)
		histogram_merge(sum, scope->member.histogram);
}

bool scope_histogram_lacks_quota(const struct scope *scope)
{
	return account_is_traced(scope->account) && !trace_state(scope->account)->has_causes &&
	       scope_sum(scope, waiting_counters(scope->account)[THREAD_CAUSES + CAUSE_QUOTA])
		       .total;
}

/* The rules read each CPU at every step of a long run, so CPUs without gaps have a fast path. */
static inline bool sum_if_gapless(const struct scope *scope, struct counter counter, size_t stride,
				  unsigned chosen, double *exact)
{
	const struct window *window = scope->window;
	const struct cells from = *window->from, to = *window->to;
	const uint32_t *groups;
	bool found = false;
	uint64_t sum = 0;
	uint32_t own;

	for (size_t i = groups_of(scope, counter, &groups, &own); i--;) {
		const struct ledger_group *group = &window->ledger->groups.at[groups[i]];

		if (!window_is_gapless(window, group))
			return false;
		for (uint32_t n = 0; n < scope->nr_cpus; n++) {
			const size_t first = ledger_first_counter(group, scope->cpus[n]);

			for (unsigned rest = first ? chosen : 0; rest; rest &= rest - 1) {
				const size_t cell = first + counter.index +
						    stride * (size_t)__builtin_ctz(rest);

				if (__builtin_add_overflow(
					    sum, cells_get(&to, cell) - cells_get(&from, cell),
					    &sum))
					return false;
			}
			found |= first;
		}
	}
	*exact = found ? (double)sum : NAN;
	return true;
}

static double sum_with_gaps(const struct scope *scope, struct counter counter, size_t stride,
			    unsigned chosen)
{
	double exact = 0;

	for (; chosen; chosen >>= 1, counter.index += stride) {
		const struct counter_sum sum = scope_sum(scope, counter);

		if (chosen & 1)
			exact += sum.counted && !sum.gaps ? (double)sum.exact : NAN;
	}
	return exact;
}

static inline double sum_exact(const struct scope *scope, struct counter counter, size_t stride,
			       unsigned chosen)
{
	const bool is_of_cpus = scope->kind != SCOPE_MEMBER && scope->kind != SCOPE_BUS &&
				counter.owner & (OF_CPU | OF_DOMAIN);
	double exact;

	return is_of_cpus && sum_if_gapless(scope, counter, stride, chosen, &exact)
		       ? exact
		       : sum_with_gaps(scope, counter, stride, chosen);
}

double scope_exact_sum(const struct scope *scope, struct counter first, size_t stride,
		       unsigned chosen)
{
	return sum_exact(scope, first, stride, chosen);
}

double scope_exact(const struct scope *scope, struct counter counter)
{
	return sum_exact(scope, counter, 0, 1);
}

double scope_extrapolated(const struct scope *scope, struct counter counter)
{
	const struct counter_sum sum = scope_sum(scope, counter);

	return sum.counted && !sum.never_exact ? sum.extrapolated : NAN;
}

double scope_seconds(const struct scope *scope)
{
	if (!scope->account->timed)
		return NAN;
	return (double)window_cell(scope->window, CELL_ELAPSED) / NS_PER_SECOND;
}

bool scope_complete(const struct scope *scope, unsigned owners)
{
	/* One counter from each group of schedstat, of the waiting and of the trace. */
	const struct counter counters[] = {
		schedstat_cpu_counter(scope->account, CPU_RUN_DELAY),
		schedstat_cpu_counter(scope->account, CPU_SCHED_COUNT),
		schedstat_domain_counter(scope->account, 0),
		waiting_counters(scope->account)[THREAD_WAIT_NS],
		trace_counter(scope->account, TRACE_WAITS),
		{ OF_CPU, (uint16_t)trace_state(scope->account)->outside_group },
		trace_move_counter(scope->account, MOVES_WAKEUP),
		trace_balance_counter(scope->account, TYPE_BUSY, false),
		decision_counter(scope->account, FIRST_OUTCOME),
		wakeup_counter(scope->account, FIRST_PLACEMENT),
		nohz_counter(scope->account, ATTEMPTS_FOR_OTHERS),
	};

	if (scope->stored)
		return !(scope->stored_gaps & owners);
	if (scope->kind == SCOPE_MEMBER)
		return !(scope->member.bounds & ~scope->member.lacks) &&
		       !scope_histogram_lacks_quota(scope);
	if (scope->partial || !window_cell(scope->window, CELL_INTERVALS) ||
	    (owners & OF_CPU && scope_histogram_lacks_quota(scope)))
		return false;
	array_for_each(counter, counters)
		if (owners & counter->owner && scope_sum(scope, *counter).gaps)
			return false;
	return true;
}
