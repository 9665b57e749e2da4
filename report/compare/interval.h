/* The 95% confidence interval of a change between two sides' runs. */
#ifndef COMPARE_INTERVAL_H
#define COMPARE_INTERVAL_H

#include "report/metrics/value.h"

/* In percent. Both are absent if there is none. */
struct change_interval {
	struct value low, high;
	bool is_unbounded; /* the first side's runs cannot be told from 0 */
};

/* Each side needs two runs. */
struct change_interval interval_of_change(const double *base, size_t base_runs, const double *other,
					  size_t other_runs);

#endif
