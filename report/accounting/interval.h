/* Two consecutive samples, with their CPUs paired by number. */
#ifndef ACCOUNTING_INTERVAL_H
#define ACCOUNTING_INTERVAL_H

#include "parse/sources/schedstat.h"
#include "report/topology/hierarchy.h"

struct cpu_pair {
	uint32_t cpu;
	const struct snapshot_cpu *before, *after; /* NULL where it is missing */
};

struct interval {
	const struct sample *before, *after;
	const struct snapshot *old, *new; /* theirs */
	uint64_t jiffies;
	VEC(struct cpu_pair) pairs;

	/* The account sets these. */
	uint64_t elapsed; /* in the unit of CELL_ELAPSED */
	const struct hierarchy *old_hierarchy, *new_hierarchy;
};

/*
 * Pairs the CPUs and finds the jiffies. It is an error if the samples cannot be of one boot
 * and in order. With `same_boot`, a recorder took both, so a counter that fell is no error.
 */
int interval_pair(struct interval *interval, const struct sample *before,
		  const struct sample *after, bool same_boot, struct error *err);
/* Gives 0 for a CPU that is missing at either end. */
uint64_t interval_cpu_gain(const struct interval *interval, const struct cpu_pair *pair,
			   enum cpu_field field);
/* The field that went down in a way that no wrap explains, or NULL. */
const struct field *interval_cpu_fell(const struct interval *interval, const struct cpu_pair *pair);

#endif
