/* What the threads of an interval show to be wrong with each CPU's run_delay. */
#ifndef REPORT_SOURCES_THREADS_WAIT_CORRECTIONS_H
#define REPORT_SOURCES_THREADS_WAIT_CORRECTIONS_H

#include "report/accounting/account.h"

struct wait_correction {
	uint64_t booked_ns; /* what the kernel booked for those threads, */
	uint64_t waited_ns; /* and the least that they waited in the interval */
	/* The part of the difference that is of earlier intervals of the run. */
	uint64_t earlier_ns;
	bool drops_rest;  /* threads that were not sampled may have been booked as late */
	bool is_deferred; /* some of it is from the interval before */
};

struct corrected_delay {
	uint64_t interval_ns;
	uint64_t earlier_ns; /* counts only for the whole run */
};

/*
 * Gives a CPU whose run_delay gained about `delay_ns` or more: `likely` if it did, or else the
 * allowed one that gained most. If there is none, gives `likely`.
 */
uint32_t cpu_that_gained(const struct interval *interval, uint64_t delay_ns,
			 const struct cpuset *allowed, uint32_t likely);

/* Starts an interval. Gives the CPUs whose correction the last one deferred to it. */
const struct cpuset *wait_corrections_begin(struct account *account);
/* Gives the CPU's correction, to add to. Valid until the next call. */
struct wait_correction *wait_correction_edit(struct account *account, uint32_t cpu);
/* False if the kernel's number stands. */
bool wait_correction_exists(const struct account *account, uint32_t cpu);
/* Corrects what the CPU's run_delay gained. Call it once an interval. */
struct corrected_delay wait_correction_apply(struct account *account, uint32_t cpu,
					     uint64_t gain_ns);

#endif
