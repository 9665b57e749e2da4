/* Why the balancer left tasks waiting beside idle CPUs, and the remedy that follows from that. */
#ifndef REPORT_FINDINGS_BALANCER_CAUSE_H
#define REPORT_FINDINGS_BALANCER_CAUSE_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

/* The level with the most wasted time on these CPUs; or else the lowest that joins one to `idle`.
 */
uint32_t level_of_waste(const struct scope *queued, const struct cpuset *idle);

/*
 * Each gives false, and concludes nothing, if the input does not say why. Only refusals of the
 * processes of `waiters` count, unless that is empty. If the cause is their affinity, it sets
 * `barred`.
 */
/* `queued` has the CPUs with the waiting, and the level. */
bool conclude_on_waste(struct finding *finding, const struct scope *queued,
		       const struct parties *waiters);
/* For the failed idle and newidle attempts of `pullers`, which the evidence has counted. */
bool conclude_on_failures(struct finding *finding, const struct scope *pullers,
			  const struct parties *waiters);
/* Where the first gave false: a sentence on what idle CPUs did, or on how to find out; or nothing.
 */
void put_what_is_known(struct buf *out, const struct scope *queued);

#endif
