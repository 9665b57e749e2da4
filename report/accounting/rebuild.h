/*
 * Finds the domains that were rebuilt in an interval. partition_sched_domains_locked() rebuilds
 * a whole partition at once, with all its counters at zero and often with the same masks.
 */
#ifndef ACCOUNTING_REBUILD_H
#define ACCOUNTING_REBUILD_H

#include "report/accounting/interval.h"

/* What happened to one CPU's domains, and so what may be booked for them. */
enum rebuild {
	REBUILD_NONE,	  /* book the counters' gains, which are exact */
	REBUILD_CERTAIN,  /* book their new values, which are the counts since the rebuild */
	REBUILD_POSSIBLE, /* book their gains, which are a lower bound with or without a rebuild */
	REBUILD_UNKNOWN,  /* they may have been reset, or have wrapped; book none of them */
};

struct rebuilds {
	uint8_t *at; /* an enum rebuild for each pair of the interval that has both ends */
	size_t len, cap;
};

/* `isolcpus`: the CPUs isolated at boot, whose hotplug rebuilds nothing. */
void rebuilds_find(struct rebuilds *rebuilds, const struct interval *interval,
		   const struct cpuset *isolcpus);

#endif
