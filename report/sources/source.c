#include "report/sources/source.h"

struct counter_sum selection_sum_of(const struct selection *selection, size_t i, uint32_t group,
				    size_t counter)
{
	struct counter_sum sum = { 0 };

	window_sum(selection->window, group, counter, &selection->cpus[i], 1, &sum);
	return sum;
}

void selection_add_cpus_with_counts(const struct selection *selection, uint32_t group,
				    size_t counter, struct cpuset *cpus)
{
	for (size_t i = 0; i < selection->nr_cpus; i++)
		if (selection_sum_of(selection, i, group, counter).total)
			cpuset_add(cpus, selection->cpus[i]);
}
