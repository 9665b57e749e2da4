#include "report/sources/source.h"

void selection_add_cpus_with_gaps(const struct selection *selection, uint32_t group,
				  struct cpuset *cpus)
{
	for (size_t i = 0; i < selection->nr_cpus; i++) {
		struct counter_sum sum = { 0 };

		window_sum(selection->window, group, 0, &selection->cpus[i], 1, &sum);
		if (sum.gaps)
			cpuset_add(cpus, selection->cpus[i]);
	}
}

void selection_add_cpus_with_counts(const struct selection *selection, uint32_t group,
				    size_t counter, struct cpuset *cpus)
{
	for (size_t i = 0; i < selection->nr_cpus; i++) {
		struct counter_sum sum = { 0 };

		window_sum(selection->window, group, counter, &selection->cpus[i], 1, &sum);
		if (sum.total)
			cpuset_add(cpus, selection->cpus[i]);
	}
}
