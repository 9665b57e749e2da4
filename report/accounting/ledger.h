/*
 * The running sums of a run, as one flat array of cells that only grow.
 *
 * A copy of the array is a mark in time, and any stretch of the run is one mark less another.
 * That serves the whole run, each interval, a burst and the browser's cursor alike.
 *
 * A group is a set of counters that are read together. It has an entry for each of its members,
 * which are mostly CPUs. An entry keeps the intervals that were measured exactly apart from those
 * that gave only a lower bound, because a ratio may use only the former.
 */
#ifndef ACCOUNTING_LEDGER_H
#define ACCOUNTING_LEDGER_H

#include "parse/run.h"

/* The first cells are about the run as a whole. */
enum {
	CELL_INTERVALS,
	CELL_JIFFIES,
	CELL_ELAPSED, /* nanoseconds if the input has a clock or HZ, and else jiffies */
	CELL_CLOCKS,  /* not sums: the latest reading of each clock_kind */
	NR_RUN_CELLS = CELL_CLOCKS + NR_CLOCK_KINDS
};

/* A group that exists in every ledger, and never has an entry. */
#define NO_GROUP 0

struct cells {
	uint64_t *at;
	size_t len, cap;
};

/* Offsets into the cells; 0 until there is something to book. */
struct ledger_entry {
	uint32_t exact; /* the head below, and then the counters */
	uint32_t bound; /* the counters of the intervals that gave a lower bound */
};

enum {
	ENTRY_COUNTED,	/* intervals that gave counts, exact or not */
	ENTRY_GAPS,	/* intervals that did not give exact counts */
	ENTRY_GAP_TIME, /* and their length */
	ENTRY_HEAD
};

struct ledger_group {
	size_t width;
	VEC(struct ledger_entry) entries; /* by member */
	uint64_t nr_entries, exact_bookings;
	bool irregular;	      /* some entry has a gap, or began late */
	VEC(uint32_t) levels; /* for counters of domains: the group of each level */
};

struct ledger {
	struct cells cells;
	VEC(struct ledger_group) groups;
};

void ledger_init(struct ledger *ledger);
/* Makes room at once for entries that are sure to come, which saves copying as they do. */
void ledger_expect(struct ledger *ledger, size_t entries, size_t counters);
void ledger_free(struct ledger *ledger);

/* Each gives the number of what it adds. A lone cell is for a sum that belongs to no member. */
uint32_t ledger_add_cell(struct ledger *ledger);
uint32_t ledger_add_group(struct ledger *ledger, size_t width);
/* Gives `group` a group of this width for each level below `nr_levels` that has none yet. */
void ledger_add_levels(struct ledger *ledger, uint32_t group, uint32_t nr_levels, size_t width);

static inline uint32_t ledger_level_group(const struct ledger *ledger, uint32_t group,
					  uint32_t level)
{
	const struct ledger_group *parent = &ledger->groups.at[group];

	return level < parent->levels.len ? parent->levels.at[level] : NO_GROUP;
}

/* The cell of a member's first exact counter, or 0 if it has no entry. */
static inline size_t ledger_first_counter(const struct ledger_group *group, uint32_t member)
{
	const size_t head = member < group->entries.len ? group->entries.at[member].exact : 0;

	return head ? head + ENTRY_HEAD : 0;
}

/* Adds the entry if there is none. Valid until the next is added. */
const struct ledger_entry *ledger_entry(struct ledger *ledger, uint32_t group, uint32_t member);

/* Each books an interval, and gives the counters to add to, valid until the next call. */
uint64_t *ledger_book_exact(struct ledger *ledger, uint32_t group, uint32_t member);
uint64_t *ledger_book_bound(struct ledger *ledger, uint32_t group, uint32_t member,
			    uint64_t elapsed);
/* Books an interval that gave no counts. */
void ledger_book_gap(struct ledger *ledger, uint32_t group, uint32_t member, uint64_t elapsed);

void cells_copy(struct cells *mark, const struct cells *from);

/* A mark lacks the cells that were added after it, which were zero then. */
static inline uint64_t cells_get(const struct cells *mark, size_t cell)
{
	return cell < mark->len ? mark->at[cell] : 0;
}

/* A sample's place in its run. */
struct moment {
	uint64_t jiffies, elapsed;	 /* since the first sample */
	uint64_t clocks[NR_CLOCK_KINDS]; /* zero for an input with no clock */
};

struct moment moment_of(const struct cells *mark);

/* The time between two moments. It has no clocks. */
static inline struct moment moment_since(const struct moment *end, const struct moment *start)
{
	return (struct moment){ end->jiffies - start->jiffies, end->elapsed - start->elapsed };
}

#endif
