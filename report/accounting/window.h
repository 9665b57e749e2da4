/* What the ledger gained between two marks. */
#ifndef ACCOUNTING_WINDOW_H
#define ACCOUNTING_WINDOW_H

#include "report/accounting/ledger.h"

/* What a counter belongs to. As bits, they also say which owners an expression uses. */
enum counter_owner {
	OF_CPU = 1 << 0,
	OF_DOMAIN = 1 << 1,
	OF_BUS = 1 << 2,
	OF_CGROUP = 1 << 3,
	OF_INTERRUPT = 1 << 4
};

/* The owners whose counters only their own rows have. */
#define OF_MEMBERS (OF_CGROUP | OF_INTERRUPT)

/* Where a counter is in the ledger. It fits in a register, which the rules' speed depends on. */
struct counter {
	uint8_t owner;	/* an enum counter_owner */
	uint16_t group; /* for OF_DOMAIN, the one that has a group for each level */
	uint8_t index;
	bool multiplexed; /* the next two counters are its time enabled and its time running */
	bool is_estimate, is_estimate_for_cpus;
};

/* What was booked after `from` and up to `to`. */
struct window {
	const struct ledger *ledger;
	const struct cells *from, *to;
};

static inline uint64_t window_cell(const struct window *window, size_t cell)
{
	return cells_get(window->to, cell) - cells_get(window->from, cell);
}

/* One counter, summed over members. */
struct counter_sum {
	uint64_t total;	     /* a lower bound unless `gaps` is 0 */
	uint64_t exact;	     /* of the exact intervals only */
	double extrapolated; /* each member's exact count, scaled up to the whole window */
	uint64_t counted, gaps, gap_time; /* the heads of the entries, summed */
	uint32_t entries;
	bool never_exact; /* some member has no exact interval */
};

/* Adds to *sum. `members` may be NULL for all of the group's. */
void window_sum(const struct window *window, uint32_t group, size_t counter,
		const uint32_t *members, size_t count, struct counter_sum *sum);

/* The usual case, and the fast path: every entry has every interval exact. */
static inline bool window_is_gapless(const struct window *window, const struct ledger_group *group)
{
	return !group->irregular && window->to->at[CELL_INTERVALS] &&
	       group->exact_bookings ==
		       group->nr_entries * window->ledger->cells.at[CELL_INTERVALS];
}

#endif
