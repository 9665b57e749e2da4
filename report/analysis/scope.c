#include "report/analysis/scope.h"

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

struct counter counter_of_cpu(size_t field)
{
	if (field < NR_RUNTIME_FIELDS)
		return (struct counter){ SIDE_CPU, GROUP_RUNTIME, (uint16_t)field };
	return (struct counter){ SIDE_CPU, GROUP_SWITCHED, (uint16_t)(field - NR_RUNTIME_FIELDS) };
}

struct counter counter_of_domain(size_t field)
{
	return (struct counter){ SIDE_DOMAIN, 0, (uint16_t)field };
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
		if (counter.side == SIDE_CPU && counter.group == GROUP_RUNTIME)
			add_group(scope, GROUP_THREAD, counter.index, &tally);
	} else if (counter.side == SIDE_BUS && scope->kind == SCOPE_MACHINE) {
		window_tally(scope->window, counter.group, counter.index, NULL, 0, &tally);
	} else if ((counter.side == SIDE_BUS) != (scope->kind == SCOPE_BUS)) {
		return tally;
	} else if (counter.side != SIDE_DOMAIN) {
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

double scope_exact(const struct scope *scope, struct counter counter)
{
	const struct tally tally = scope_tally(scope, counter);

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
	return (double)window_cell(scope->window, CELL_TICKS) / NS_PER_SECOND;
}

bool scope_complete(const struct scope *scope, unsigned sides)
{
	const struct counter of_cpu[] = { counter_of_cpu(CPU_RUN_DELAY),
					  counter_of_cpu(CPU_SCHED_COUNT) };

	if (scope->partial || !window_cell(scope->window, CELL_INTERVALS))
		return false;
	array_for_each(counter, of_cpu)
		if (sides & SIDE_CPU && scope_tally(scope, *counter).gaps)
			return false;
	return !(sides & SIDE_DOMAIN) || !scope_tally(scope, counter_of_domain(0)).gaps;
}
