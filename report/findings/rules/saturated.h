/* Other rules say more about a partition that this one would call saturated. */
#ifndef REPORT_FINDINGS_RULES_SATURATED_H
#define REPORT_FINDINGS_RULES_SATURATED_H

#include "report/findings/cpu_group.h"

#define SATURATED_LEAST_WAITING 0.5

/* If it returns true, `all` has the partition's CPUs. */
bool partition_is_saturated(const struct rule_input *input, const struct span *partition,
			    struct cpu_group *all);

#endif
