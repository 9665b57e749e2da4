/* What one row of any table is about: some CPUs or threads, a level, and a stretch of time. */
#ifndef METRICS_SCOPE_H
#define METRICS_SCOPE_H

#include "report/accounting/account.h"

#define ALL_LEVELS NO_LEVEL

enum value_kind { VALUE_ABSENT, VALUE_COUNT, VALUE_REAL };

/* Exact, a marked lower bound, or absent. A zeroed one is absent. */
struct value {
	enum value_kind kind;
	bool bound;
	float missed; /* the share of the time that a multiplexed event was not counting */
	union {
		uint64_t count;
		double real;
	};
};

/* Gives NAN for an absent value. */
double value_number(struct value value);
/* Gives an absent value for anything that is not finite. */
struct value value_real(double real);
/* Sorts absent values first. */
int value_compare(struct value a, struct value b);

/* Where a counter is kept. An expression's sides are those of its counters, or-ed together. */
enum counter_owner { OF_CPU = 1 << 0, OF_DOMAIN = 1 << 1, OF_BUS = 1 << 2 };

struct counter {
	enum counter_owner owner;
	uint16_t group; /* for SIDE_DOMAIN the scope's level gives it */
	uint16_t index;
};

static inline struct counter counter_of_cpu(size_t field)
{
	if (field < NR_RUNTIME_FIELDS)
		return (struct counter){ OF_CPU, GROUP_RUNTIME, (uint16_t)field };
	return (struct counter){ OF_CPU, GROUP_SWITCHED, (uint16_t)(field - NR_RUNTIME_FIELDS) };
}

static inline struct counter counter_of_domain(size_t field)
{
	return (struct counter){ OF_DOMAIN, 0, (uint16_t)field };
}

enum scope_kind {
	SCOPE_CPUS,
	SCOPE_MACHINE, /* every CPU, and so the buses too */
	SCOPE_LEVEL,   /* has no CPU counters of its own, though its ratios may use them */
	SCOPE_THREADS,
	SCOPE_BUS, /* its members are the CPUs on which the bus counters were opened */
};

struct scope {
	enum scope_kind kind;
	const struct account *account;
	const struct window *window;
	const uint32_t *members;
	uint32_t count;
	uint32_t level;		    /* whose domain counters it has, or ALL_LEVELS */
	bool partial;		    /* it should have CPUs that the input leaves out */
	const struct value *frozen; /* by column, in place of the window; see columns_freeze() */
};

/* The same window and level, for other CPUs. */
struct scope scope_narrow(const struct scope *scope, const uint32_t *members, uint32_t count);
struct scope scope_at_level(const struct scope *scope, uint32_t level);
void scope_cpus(const struct scope *scope, struct cpuset *cpus);

struct tally scope_tally(const struct scope *scope, struct counter counter);
/* NAN unless every interval was measured whole. */
double scope_exact(const struct scope *scope, struct counter counter);
/* For a rate over the intervals that were: NAN only if some member has none. */
double scope_paced(const struct scope *scope, struct counter counter);
/* NAN if the input has no HZ and no clock. */
double scope_seconds(const struct scope *scope);
/* Whether the scope's schedstat counters on these sides are all exact. */
bool scope_complete(const struct scope *scope, unsigned owners);

#endif
