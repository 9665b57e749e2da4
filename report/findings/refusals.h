/* The balancer's refusals of some processes, as findings quote them. */
#ifndef REPORT_FINDINGS_REFUSALS_H
#define REPORT_FINDINGS_REFUSALS_H

#include "report/findings/finding.h"
#include "report/metrics/decisions.h"

/* For one reason. */
struct refused {
	enum refusal reason;
	double count;	     /* 0 if there was none */
	double by_idle_cpus; /* an estimate of that part, for ranking only */
	struct party most;
	bool is_exact, is_of_waiters;
};

/* Of the processes of `waiters`; or, if that is empty, of any. */
struct refused count_refused(const struct scope *pullers, enum refusal reason,
			     const struct parties *waiters);
/* For the commonest reason among `reasons`, as bits. */
struct refused main_refusal(const struct scope *pullers, unsigned reasons,
			    const struct parties *waiters);

/* "tasks were refused as cache-hot 12 times, above all a/1", with a capital if it `begins`. */
void put_refused(struct buf *out, const struct refused *refused, bool begins);
/* " The balancer refused them 12 times for affinity.", if it was seen to. */
void put_affinity_refusals(struct buf *out, const struct scope *pullers,
			   const struct parties *waiters);

#endif
