/* One interval of a trace, while it is booked. */
#ifndef REPORT_SOURCES_TRACE_BOOKING_H
#define REPORT_SOURCES_TRACE_BOOKING_H

#include "parse/sources/trace.h"
#include "report/accounting/account.h"

struct trace_booking {
	struct account *account;
	struct trace_state *state;
	const struct interval *interval;
	const struct trace_sample *trace;
	uint64_t lost[NR_LOSSES];
	struct map booked; /* by group and CPU: where the counters of this interval are */
};

/*
 * Books the interval to the entry, once: as a lower bound if it had that loss. Gives its counters,
 * valid until the next call.
 */
uint64_t *counters_of(struct trace_booking *b, uint32_t group, uint32_t cpu, enum loss loss);
/* The same for a group of domains. */
uint64_t *level_counters_of(struct trace_booking *b, uint32_t group, uint32_t cpu, uint32_t level,
			    enum loss loss);
/* The level of the CPU's lowest domain that holds `other`; or, if that is NO_CPU, that spans
 * `weight` CPUs. */
uint32_t find_level(const struct trace_booking *b, uint32_t cpu, uint32_t other, uint32_t weight);

#endif
