/* The balancer's attempts divided by outcome, and its refusals by reason and process. */
#ifndef REPORT_METRICS_DECISIONS_H
#define REPORT_METRICS_DECISIONS_H

#include "parse/sources/decisions.h"
#include "report/metrics/scope.h"
#include "report/waiting/party.h"

/* Sets of idle types, as bits. */
enum {
	WHEN_NEWIDLE = 1 << TYPE_NEWIDLE,
	WHEN_NOT_BUSY = 1 << TYPE_IDLE | WHEN_NEWIDLE,
	WHEN_ANY = 1 << TYPE_BUSY | WHEN_NOT_BUSY,
};

struct outcomes {
	struct value attempts, counts[NR_OUTCOMES];
	double shares[NR_OUTCOMES]; /* of the exact intervals; NAN if those had no attempt */
};

/* False for an outcome that this input does not tell apart. Its attempts are in another. */
bool outcome_is_known(const struct account *account, enum attempt_outcome outcome);
/* From the probe if the run has it, and else from the counters of /proc/schedstat. */
struct outcomes outcomes_of(const struct scope *scope, unsigned idle_types);

/* Of `first` and the outcomes after it. */
enum attempt_outcome commonest_from(const struct outcomes *outcomes, enum attempt_outcome first);

struct refusals {
	struct value counts[NR_REFUSALS];
	/* The commonest first, but REFUSAL_RUNNING after every other that occurred. */
	enum refusal order[NR_REFUSALS];
};

struct refusals refusals_of(const struct scope *scope, unsigned idle_types);
/* Fills a zeroed tally, ranked. Gives false if its amounts are lower bounds. */
bool tally_refused(struct party_tally *tally, const struct scope *scope, enum refusal reason);

/* Those onto such a CPU while the nearest idle one was that far away, or further. */
struct value wakeups_beside_idle(const struct scope *scope, enum wake_target target,
				 enum idle_cpu nearest);

/* A counter as it is: exact, a lower bound or absent. */
struct value counter_value(const struct scope *scope, struct counter counter);

#endif
