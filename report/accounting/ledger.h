/*
 * The running sums of a run, as one flat array of cells that only grow.
 *
 * A copy of the array is a mark in time, and any stretch of the run is one mark less
 * another. That serves the whole run, each interval, a burst and the browser's cursor alike.
 *
 * A group is a set of counters that are read together, such as one level's. A line is one
 * member's (a CPU's or a thread's) part of a group. It keeps intervals that were measured whole
 * apart from those that gave only a lower bound, because a ratio may use only the former.
 */
#ifndef ACCOUNTING_LEDGER_H
#define ACCOUNTING_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/mem.h"

/* The first cells are about the run. Ticks are nanoseconds if time is known, or else jiffies. */
enum run_cell {
	CELL_INTERVALS,
	CELL_JIFFIES,
	CELL_ELAPSED,
	CELL_OFF,     /* intervals with kernel.sched_schedstats=0 */
	CELL_PARTIAL, /* and with it 0 for a part */
	CELL_SCHED_EXT,
	CELL_THREADS_BEHIND,
	CELL_EXTRA_FELL,
	CELL_CLOCKS, /* not sums: the latest reading of each clock_kind */
	NR_RUN_CELLS = CELL_CLOCKS + 4
};

struct cells {
	uint64_t *at;
	size_t len, cap;
};

/* Offsets into the cells; 0 until there is something to book. */
struct line {
	uint32_t whole, broken;
};

/* These come before the counters of a line's whole part. */
enum { LINE_COUNTED, LINE_GAPS, LINE_GAP_TICKS, LINE_HEAD };

struct group {
	size_t width;
	VEC(struct line) lines;	 /* by member */
	uint64_t opened, wholes; /* lines, and whole intervals booked to them */
	bool irregular;		 /* some line has a gap, or began late */
};

struct ledger {
	struct cells cells;
	VEC(struct group) groups;
};

void ledger_init(struct ledger *ledger);
void ledger_add_group(struct ledger *ledger, size_t width);
/* Makes room at once for lines that are sure to come, which saves copying as they do. */
void ledger_expect(struct ledger *ledger, size_t lines, size_t counters);
void ledger_free(struct ledger *ledger);

/* Each books an interval, and gives the counters to add to, valid until the next call. */
uint64_t *ledger_whole(struct ledger *ledger, size_t group, uint32_t member);
uint64_t *ledger_broken(struct ledger *ledger, size_t group, uint32_t member, uint64_t elapsed);
/* Books an interval that gave no counts. */
void ledger_gap(struct ledger *ledger, size_t group, uint32_t member, uint64_t elapsed);

void cells_copy(struct cells *mark, const struct cells *from);

/* What was booked after `from` and up to `to`. */
struct window {
	const struct ledger *ledger;
	const struct cells *from, *to;
};

uint64_t window_cell(const struct window *window, enum run_cell cell);

/* Nearly always every line has every interval whole, and then there is only adding to do. */
static inline bool window_is_steady(const struct window *window, const struct group *group)
{
	return !group->irregular && window->to->at[CELL_INTERVALS] &&
	       group->wholes == group->opened * window->ledger->cells.at[CELL_INTERVALS];
}

/* For a steady group: adds a member's count to *sum, and says whether it has a line. */
static inline bool window_add_steady(const struct window *window, const struct group *group,
				     size_t counter, uint32_t member, uint64_t *sum)
{
	const size_t line = member < group->lines.len ? group->lines.at[member].whole : 0;
	const size_t cell = line + LINE_HEAD + counter;

	if (line)
		*sum += window->to->at[cell] -
			(cell < window->from->len ? window->from->at[cell] : 0);
	return line;
}

/* One counter, summed over members. */
struct tally {
	uint64_t seen;	/* a lower bound unless gaps is 0 */
	uint64_t exact; /* over the intervals that were measured whole */
	double paced;	/* each member's exact count, at the same pace for the whole window */
	uint64_t counted, gaps, gap_time;
	uint32_t lines;
	bool blind; /* some member has no whole interval */
};

/* Adds to *tally. `members` may be NULL for all of the group's. */
void window_tally(const struct window *window, size_t index, size_t counter,
		  const uint32_t *members, size_t count, struct tally *tally);

#endif
