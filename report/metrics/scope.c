#include "report/metrics/scope.h"

#include <math.h>

double value_number(struct value value)
{
	if (value.kind == VALUE_ABSENT)
		return NAN;
	return value.kind == VALUE_COUNT ? (double)value.count : value.real;
}

struct value value_real(double real)
{
	return (struct value){ .kind = isfinite(real) ? VALUE_REAL : VALUE_ABSENT, .real = real };
}

int value_compare(struct value a, struct value b)
{
	if (a.kind == VALUE_ABSENT || b.kind == VALUE_ABSENT)
		return COMPARE(a.kind != VALUE_ABSENT, b.kind != VALUE_ABSENT);
	if (a.kind == VALUE_COUNT && b.kind == VALUE_COUNT)
		return COMPARE(a.count, b.count);
	return COMPARE(value_number(a), value_number(b));
}

struct scope scope_narrow(const struct scope *scope, const uint32_t *members, uint32_t count)
{
	return (struct scope){ SCOPE_CPUS, scope->account, scope->window,
			       members,	   count,	   scope->level };
}

struct scope scope_at_level(const struct scope *scope, uint32_t level)
{
	struct scope other = *scope;

	other.level = level;
	return other;
}

void scope_cpus(const struct scope *scope, struct cpuset *cpus)
{
	cpuset_clear(cpus);
	for (uint32_t i = 0; scope->kind != SCOPE_THREADS && i < scope->count; i++)
		cpuset_add(cpus, scope->members[i]);
}

static void add_group(const struct scope *scope, size_t group, size_t index, struct tally *tally)
{
	if (scope->count)
		window_tally(scope->window, group, index, scope->members, scope->count, tally);
}

struct tally scope_tally(const struct scope *scope, struct counter counter)
{
	const struct account *account = scope->account;
	struct tally tally = { 0 };

	if (scope->kind == SCOPE_THREADS) {
		if (counter.owner == OF_CPU && counter.group == GROUP_RUNTIME)
			add_group(scope, GROUP_THREAD, counter.index, &tally);
	} else if (counter.owner == OF_BUS && scope->kind == SCOPE_MACHINE) {
		window_tally(scope->window, counter.group, counter.index, NULL, 0, &tally);
	} else if ((counter.owner == OF_BUS) != (scope->kind == SCOPE_BUS)) {
		return tally;
	} else if (counter.owner != OF_DOMAIN) {
		add_group(scope, counter.group, counter.index, &tally);
	} else if (scope->level != ALL_LEVELS) {
		add_group(scope, account_level_group(account, scope->level), counter.index, &tally);
	} else {
		for (uint32_t level = 0; level < account->levels.len; level++)
			add_group(scope, account_level_group(account, level), counter.index,
				  &tally);
	}
	return tally;
}

/* The rules ask this of each CPU at every step of a long run, so it has a short cut. */
static bool add_steady_cpu(const struct scope *scope, struct counter counter, uint64_t *sum,
			   bool *found)
{
	const struct group *groups = scope->window->ledger->groups.at;
	size_t first = counter.group, end = first + 1;

	if (counter.owner == OF_DOMAIN) {
		first = account_level_group(scope->account,
					    scope->level == ALL_LEVELS ? 0 : scope->level);
		end = first + (scope->level == ALL_LEVELS ? scope->account->levels.len : 1);
	}
	for (size_t i = first; i < end; i++) {
		if (!window_is_steady(scope->window, &groups[i]))
			return false;
		*found |= window_add_steady(scope->window, &groups[i], counter.index,
					    scope->members[0], sum);
	}
	return true;
}

double scope_exact(const struct scope *scope, struct counter counter)
{
	struct tally tally;
	uint64_t sum = 0;
	bool found = false;

	if (scope->kind == SCOPE_CPUS && scope->count == 1 &&
	    add_steady_cpu(scope, counter, &sum, &found))
		return found ? (double)sum : NAN;
	tally = scope_tally(scope, counter);
	return tally.counted && !tally.gaps ? (double)tally.exact : NAN;
}

double scope_paced(const struct scope *scope, struct counter counter)
{
	const struct tally tally = scope_tally(scope, counter);

	return tally.counted && !tally.blind ? tally.paced : NAN;
}

double scope_seconds(const struct scope *scope)
{
	if (!scope->account->timed)
		return NAN;
	return (double)window_cell(scope->window, CELL_ELAPSED) / NS_PER_SECOND;
}

bool scope_complete(const struct scope *scope, unsigned owners)
{
	const struct counter of_cpu[] = { counter_of_cpu(CPU_RUN_DELAY),
					  counter_of_cpu(CPU_SCHED_COUNT) };

	if (scope->partial || !window_cell(scope->window, CELL_INTERVALS))
		return false;
	array_for_each(counter, of_cpu)
		if (owners & OF_CPU && scope_tally(scope, *counter).gaps)
			return false;
	return !(owners & OF_DOMAIN) || !scope_tally(scope, counter_of_domain(0)).gaps;
}
