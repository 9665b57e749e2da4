/*
 * Finds the domains that were rebuilt in an interval. The kernel rebuilds a whole partition
 * at once and zeroes its counters, often leaving the masks as they were.
 */
#ifndef ACCOUNTING_REBUILD_H
#define ACCOUNTING_REBUILD_H

#include "report/accounting/interval.h"

/* What a CPU's domain counters say about the interval. */
enum fate {
	FATE_KEPT,	  /* their gain is exact */
	FATE_RESET,	  /* their new values are the counts since the rebuild */
	FATE_MAYBE_RESET, /* their gain is a lower bound either way */
	FATE_INSCRUTABLE, /* nothing */
};

struct rebuilds {
	VEC(uint8_t) fates; /* an enum fate for each pair of the interval */
};

void rebuilds_find(struct rebuilds *rebuilds, const struct interval *interval);

#endif
