/* Other rules leave out the CPUs that this one is about. */
#ifndef REPORT_FINDINGS_RULES_COSTLY_BALANCING_H
#define REPORT_FINDINGS_RULES_COSTLY_BALANCING_H

#include "report/findings/rule_input.h"

bool cpu_balances_at_cost(const struct rule_input *input, const struct cpu_activity *cpu);

#endif
