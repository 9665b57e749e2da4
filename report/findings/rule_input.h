/* What the rules read. An unknown number is NAN, which passes no threshold. */
#ifndef FINDINGS_RULE_INPUT_H
#define FINDINGS_RULE_INPUT_H

#include "report/tables/view.h"

/* Only for thresholds and ranks, where the input has no HZ. No number shown rests on it. */
#define NOMINAL_HZ 250

struct cpu_activity {
	uint32_t cpu;
	const struct span *partition; /* NULL if it has no domains, or if the input may lack some */
	bool isolated;		      /* it is known to have no domains */
	struct scope scope;
	double wait_ns;
	double waiting; /* tasks, on average */
	double busy;	/* a share of the time */
};

struct rule_input {
	const struct view *view;
	struct scope total; /* with every level */
	double seconds;
	bool busy_measured; /* by /proc/stat, rather than estimated from balancing */
	bool sched_ext;

	VEC(struct cpu_activity) cpus; /* the online ones */
};

void rule_input_open(struct rule_input *input, const struct view *view);
void rule_input_close(struct rule_input *input);
bool rule_input_is_uniprocessor(const struct rule_input *input);
/* " (by the guessed names)" if the levels' names are guesses, and else "". */
const char *rule_input_caveat(const struct rule_input *input);

/* Sets of idle types, as bits. */
enum {
	WHEN_NEWIDLE = 1 << TYPE_NEWIDLE,
	WHEN_NOT_BUSY = 1 << TYPE_IDLE | WHEN_NEWIDLE,
	WHEN_ANY = 1 << TYPE_BUSY | WHEN_NOT_BUSY,
};

/* Each gives NAN unless the count is exact. */
double cpu_count(const struct scope *scope, enum cpu_field field);
double domain_count(const struct scope *scope, enum domain_field field);
double lb_count(const struct scope *scope, unsigned idle_types, enum lb_field field);
/* All kinds of imbalance together, roughly in tasks. */
double lb_imbalance(const struct scope *scope, unsigned idle_types);
/* Sums `count` over the CPU's levels that reach past its last-level cache. */
double count_across_caches(const struct rule_input *input, const struct cpu_activity *cpu,
			   double (*count)(const struct scope *scope));

#endif
