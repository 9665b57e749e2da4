/* Why the balancer left tasks waiting beside idle CPUs, and the remedy that follows from that. */
#ifndef REPORT_FINDINGS_BALANCER_CAUSE_H
#define REPORT_FINDINGS_BALANCER_CAUSE_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

/* For a cause that is not known. NULL if --decisions would add nothing. */
const char *advice_on_measuring(const struct account *account);

/* The level with the most wasted time on these CPUs; or else the lowest that joins one to `idle`.
 */
uint32_t level_of_waste(const struct scope *queued, const struct cpuset *idle);
/*
 * `queued` has the CPUs with the waiting, and the level. Only refusals of the processes of
 * `waiters` count, unless that is empty. Gives false, and concludes nothing, if the input does not
 * say why.
 */
bool conclude_on_balancer(struct finding *finding, const struct scope *queued,
			  const struct parties *waiters);
/* Appends how often tasks were refused for that, and whose most; and advises on it. */
void put_main_refusal(struct finding *finding, const struct scope *pullers, enum refusal reason);
/* " The balancer refused them 12 times for affinity.", if it was seen to. */
void put_affinity_refusals(struct buf *out, const struct scope *pullers,
			   const struct parties *waiters);

#endif
