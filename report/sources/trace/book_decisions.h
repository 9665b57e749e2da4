/* Books what the probes of --decisions counted. */
#ifndef REPORT_SOURCES_TRACE_BOOK_DECISIONS_H
#define REPORT_SOURCES_TRACE_BOOK_DECISIONS_H

#include "report/sources/trace/booking.h"

/* A CPU's placements are followed by these sums of them, which are columns. */
enum {
	WAKEUPS_BY_CHOICE = ATTEMPTS_FOR_OTHERS,
	WAKEUPS_BY_TARGET = WAKEUPS_BY_CHOICE + NR_CHOICES,
	WAKEUPS_BESIDE_IDLE = WAKEUPS_BY_TARGET + NR_TARGETS,
	NR_WAKEUP_FIELDS
};

struct logged_refusal {
	struct refused_process process;
	uint64_t level;
};

struct decision_state {
	uint32_t domain_group, wakeup_group, nohz_group;
	struct interval_log refused;
	struct tunable_range tunables[NR_TUNABLES]; /* of the samples so far */
};

void decisions_open(struct decision_state *state, struct account *account, uint32_t probes);
void decisions_book(struct decision_state *state, struct trace_booking *b, uint32_t probes);

#endif
