/* What one row of any table is about: some CPUs or a thread, a level, and a window of time. */
#ifndef METRICS_SCOPE_H
#define METRICS_SCOPE_H

#include "lib/histogram.h"
#include "report/accounting/account.h"
#include "report/metrics/value.h"

enum scope_kind {
	SCOPE_CPUS,
	SCOPE_MACHINE, /* every CPU, and so the buses too */
	SCOPE_LEVEL,   /* has no CPU counters of its own, though its ratios may use them */
	SCOPE_BUS,     /* its CPUs are those on which the bus events were opened */
	SCOPE_MEMBER,  /* one member of a pool, such as a thread. It has no CPUs. */
};

#define ALL_COUNTERS UINT32_MAX

/* What a member gained in the window. */
struct scope_member {
	const struct counter *counters; /* those that it has */
	const uint64_t *gains;
	uint32_t width;
	uint32_t bounds, lacks; /* a bit for each counter that is a lower bound, or is absent */
	const struct histogram *histogram; /* of its waits; NULL without a trace */
	bool is_estimate;		   /* but not a cgroup's own counters, */
	bool own_are_estimates;		   /* which this is for */
};

struct scope {
	enum scope_kind kind;
	bool partial; /* it should have CPUs that the input leaves out */
	const struct account *account;
	const struct window *window;
	const uint32_t *cpus;
	uint32_t nr_cpus;
	uint32_t level; /* whose domain counters it has, or ALL_LEVELS */
	struct scope_member member;
	/* By column: values worked out earlier, for a window whose marks are gone. Mostly NULL. */
	const struct value *stored;
	uint8_t stored_gaps; /* with them, the owners whose counts were not all exact */
};

/* The same window and level, for other CPUs. */
static inline struct scope scope_narrow(const struct scope *scope, const uint32_t *cpus,
					uint32_t count)
{
	return (struct scope){ SCOPE_CPUS, false, scope->account, scope->window,
			       cpus,	   count, scope->level };
}

struct scope scope_at_level(const struct scope *scope, uint32_t level);
void scope_cpuset(const struct scope *scope, struct cpuset *cpus);

struct counter_sum scope_sum(const struct scope *scope, struct counter counter);
void scope_add_histogram(struct histogram *sum, const struct scope *scope);
/* True if its waits were under a quota, and the trace left that time out of their lengths. */
bool scope_histogram_lacks_quota(const struct scope *scope);
/* NAN unless every interval is exact. */
double scope_exact(const struct scope *scope, struct counter counter);
/* The same for a sum of counters that are `stride` apart. `chosen` has a bit for each. */
double scope_exact_sum(const struct scope *scope, struct counter first, size_t stride,
		       unsigned chosen);
/* The exact intervals, scaled up to the whole window. NAN if some CPU has none. */
double scope_extrapolated(const struct scope *scope, struct counter counter);
/* NAN if the input has no HZ and no clock. */
double scope_seconds(const struct scope *scope);
/* True if the scope's counters of the scheduler, of these owners, are all exact. */
bool scope_complete(const struct scope *scope, unsigned owners);

#endif
