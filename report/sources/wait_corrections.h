/* What the threads of an interval show to be wrong with each CPU's run_delay. */
#ifndef REPORT_SOURCES_WAIT_CORRECTIONS_H
#define REPORT_SOURCES_WAIT_CORRECTIONS_H

#include "report/accounting/account.h"

struct wait_correction {
	uint64_t booked_ns; /* what the kernel booked for those threads, */
	uint64_t waited_ns; /* and the least that they waited in the interval */
	uint64_t
		earlier_ns; /* the part of the difference that is of earlier intervals of the run */
	bool drops_rest;    /* threads that were not sampled may have been booked as late */
};

/*
 * Gives a CPU whose run_delay gained about `delay_ns` or more: `likely` if it did, or else the
 * allowed one that gained most. If there is none, gives `likely`.
 */
uint32_t cpu_that_gained(const struct interval *interval, uint64_t delay_ns,
			 const struct cpuset *allowed, uint32_t likely);

/* Forgets the last interval's. */
void wait_corrections_clear(struct account *account);
/* Gives the CPU's correction, to add to. Valid until the next call. */
struct wait_correction *wait_correction_edit(struct account *account, uint32_t cpu);
/* Gives NULL if the kernel's number stands. */
const struct wait_correction *wait_correction_of(const struct account *account, uint32_t cpu);

#endif
