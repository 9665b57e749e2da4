#include "report/metrics/idle_share.h"

#include <math.h>

#include "report/sources/cpu_time.h"
#include "report/sources/schedstat/book.h"

#define FEWEST_SLICES_A_SECOND 100
/* The share of the CPUs' time that may be missing from their run time. */
#define MOST_UNBOOKED 0.02

/*
 * sched_info_depart() books run time only at a switch. A long slice that has not ended would pass
 * for idle time, but the CPU would have balanced as busy all through it. Gives NAN if it is
 * unknown.
 */
static double longest_open_slice(const struct scope *cpu, double seconds)
{
	const struct account *account = cpu->account;
	const struct counter busy_attempts =
		schedstat_domain_counter(account, DOMAIN_LB(TYPE_BUSY, LB_COUNT));
	const struct cpu_domain *lowest;
	struct scope level;

	if (!hierarchy_cpu(&account->hierarchy, cpu->cpus[0])->nr_domains ||
	    !(scope_exact(cpu, schedstat_cpu_counter(account, CPU_PCOUNT)) >=
	      FEWEST_SLICES_A_SECOND * seconds))
		return NAN;
	lowest = hierarchy_domain(&account->hierarchy, cpu->cpus[0], 0);
	level = scope_at_level(cpu, lowest->level);
	/* An idle CPU's interval in milliseconds is at most twice the domain's weight. */
	return (scope_exact(&level, busy_attempts) + 1) * BUSY_FACTOR * 2 * lowest->span->count /
	       1000;
}

struct value idle_pct(const struct scope *cpus)
{
	const struct account *account = cpus->account;
	const double seconds = scope_seconds(cpus);
	double ran_seconds = 0, unbooked_seconds = 0, online = 0;
	struct value value;

	if (cpus->partial)
		return (struct value){ 0 };
	if (cpu_time_measured(account)) {
		const double idle_ns = scope_exact(cpus, cpu_time_idle(account));

		return value_real(100 * idle_ns /
				  (idle_ns + scope_exact(cpus, cpu_time_busy(account))));
	}
	for (uint32_t i = 0; i < cpus->nr_cpus; i++) {
		const struct scope cpu = scope_narrow(cpus, &cpus->cpus[i], 1);
		const double ran =
			scope_exact(&cpu, schedstat_cpu_counter(account, CPU_RQ_CPU_TIME)) /
			NS_PER_SECOND;
		double open;

		if (!cpu_is_online(hierarchy_cpu(&account->hierarchy, cpus->cpus[i])))
			continue;
		open = longest_open_slice(&cpu, seconds);
		if (isnan(open))
			return (struct value){ 0 };
		unbooked_seconds += fmax(fmin(open, seconds - ran), 0);
		ran_seconds += ran;
		online++;
	}
	if (unbooked_seconds > MOST_UNBOOKED * seconds * online)
		return (struct value){ 0 };
	value = value_real(100 * (1 - ran_seconds / seconds / online));
	value.is_estimate = true;
	/* More run time than time shows a wrong --hz. */
	return value.kind != VALUE_ABSENT && value.real >= 0 ? value : (struct value){ 0 };
}
