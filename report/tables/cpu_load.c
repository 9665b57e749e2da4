#include "report/tables/cpu_load.h"

#include <math.h>

double cpu_load_full_ns(const struct view *view)
{
	const struct scope total = view_total(view);
	double longest = 0;

	if (view->account->timed)
		return (double)window_cell(&view->window, CELL_ELAPSED);
	vec_for_each(cpu, &view->cpus) {
		const struct scope own = scope_narrow(&total, cpu, 1);

		longest = fmax(longest, scope_paced(&own, counter_of_cpu(CPU_RQ_CPU_TIME)));
	}
	return longest;
}

struct cpu_load cpu_load_of(const struct scope *scope, double full_ns)
{
	const struct counter ran = counter_of_cpu(CPU_RQ_CPU_TIME);
	const double busy =
		scope_paced(scope, (struct counter){ OF_CPU, GROUP_STAT, STAT_BUSY_NS });
	const double idle =
		scope_paced(scope, (struct counter){ OF_CPU, GROUP_STAT, STAT_IDLE_NS });
	const double capacity = full_ns * scope_tally(scope, ran).lines;

	return (struct cpu_load){
		.busy = isnan(busy) ? scope_paced(scope, ran) / capacity : busy / (busy + idle),
		.queue = scope_paced(scope, counter_of_cpu(CPU_RUN_DELAY)) / capacity,
	};
}
