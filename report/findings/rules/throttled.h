/* Other rules leave out the CPUs that this one explains. */
#ifndef RULES_THROTTLED_H
#define RULES_THROTTLED_H

#include "report/findings/rule_input.h"

/*
 * True if tasks waited while the CPU itself was idle, as throttle_cfs_rq() makes them each period.
 */
bool cpu_looks_throttled(const struct rule_input *input, const struct cpu_activity *cpu);

#endif
