/*
 * How long a thread waited within one interval.
 *
 * sched_info_arrive() books a wait only when it ends. So run_delay lacks a wait that is still open,
 * and gains one that began in an earlier interval whole.
 */
#ifndef REPORT_SOURCES_THREADS_OPEN_WAIT_H
#define REPORT_SOURCES_THREADS_OPEN_WAIT_H

#include <stdbool.h>
#include <stdint.h>

/* A wait that is open or late by less than this is left where the kernel books it. */
#define WAIT_TOLERANCE_NS UINT64_C(100000000)

struct wait_evidence {
	uint64_t elapsed_ns;
	uint64_t ran_ns, delay_ns, slices; /* what the kernel's counters gained */
	uint64_t runnable_ns;		   /* for how long it is known not to have slept */
	uint64_t stolen_ns;		   /* what interrupts and the host took of its CPU */
	uint64_t unbooked_ns;		   /* the verdict's, of the interval before */
	bool queued_before, queued_after;  /* runnable, and not on a CPU */
	/* The most that its open wait had lasted at each sample; 0 if unknown. */
	uint64_t age_before_ns, age_after_ns;
	/* 0 if unknown. Longer than `elapsed_ns` if the recorder read the thread late. */
	uint64_t between_readings_ns;
};

struct wait_verdict {
	uint64_t wait_ns;
	bool is_bound;
	uint64_t earlier_ns;  /* the part of delay_ns that may belong to earlier intervals */
	uint64_t unbooked_ns; /* waiting that we have counted so far, and the kernel has not */
	bool is_open;	      /* it is in a long wait, which the kernel has yet to book */
};

struct wait_verdict wait_judge(const struct wait_evidence *evidence);

#endif
