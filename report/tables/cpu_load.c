#include "report/tables/cpu_load.h"

#include <math.h>

#include "report/sources/cpu_time.h"
#include "report/sources/schedstat.h"
#include "report/sources/threads.h"

double cpu_load_full_ns(const struct view *view)
{
	const struct scope total = view_total(view);
	double longest = 0;

	if (view->account->timed)
		return (double)window_cell(&view->window, CELL_ELAPSED);
	vec_for_each(cpu, &view->cpus) {
		const struct scope own = scope_narrow(&total, cpu, 1);

		longest = fmax(longest,
			       scope_extrapolated(
				       &own, schedstat_cpu_counter(own.account, CPU_RQ_CPU_TIME)));
	}
	return longest;
}

struct cpu_load cpu_load_of(const struct scope *scope, double full_ns)
{
	const struct counter ran = schedstat_cpu_counter(scope->account, CPU_RQ_CPU_TIME);
	const double busy = scope_extrapolated(scope, cpu_time_busy(scope->account));
	const double idle = scope_extrapolated(scope, cpu_time_idle(scope->account));
	const struct counter_sum waited = scope_sum(scope, threads_cpu_waiting(scope->account));
	const double capacity = full_ns * scope_sum(scope, ran).entries;

	return (struct cpu_load){
		.busy = isnan(busy) ? scope_extrapolated(scope, ran) / capacity
				    : busy / (busy + idle),
		.queue = waited.counted ? (double)waited.total / (full_ns * waited.entries) : NAN,
	};
}
