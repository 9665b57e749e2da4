/* For an input without cgroups: the signs that a quota leaves in /proc/schedstat. */
#ifndef REPORT_FINDINGS_RULES_THROTTLED_GUESS_H
#define REPORT_FINDINGS_RULES_THROTTLED_GUESS_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

/* True if tasks waited while the CPU itself was idle, as throttle_cfs_rq() makes them each period.
 */
bool cpu_looks_throttled(const struct rule_input *input, const struct cpu_activity *cpu);
bool throttled_guess_check(const struct rule_input *input, struct finding *finding);
void throttled_guess_explain(struct buf *out);

#endif
