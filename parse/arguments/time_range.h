/* Times as a user gives them: --from, --to and lengths. */
#ifndef PARSE_ARGUMENTS_TIME_RANGE_H
#define PARSE_ARGUMENTS_TIME_RANGE_H

#include "parse/sample.h"

/* Seconds, or a number with ns, us, ms, s, m, h or d after it. */
bool duration_parse(const char *text, uint64_t *ns);

struct time_point {
	enum { TIME_UNSET, TIME_FROM_START, TIME_FROM_END, TIME_OF_DAY, TIME_WALL } kind;
	uint64_t ns;
};

/* "90", "-5m", "14:03:07.250" or "2026-01-31T14:03:07Z". A wall time with no zone is UTC. */
bool time_point_parse(const char *text, struct time_point *point);

struct time_range {
	struct time_point from, to;
};

/* A time of one run, on one of its clocks. */
struct cut {
	enum clock_kind clock;
	uint64_t ns;
};

/* A range takes in the last sample at or before its start, and the first at or after its end, to
 * within 5 ms. */
struct cuts {
	struct cut from, to;
	/* How far a wall time of --from, or else of --to, lies outside the run. */
	uint64_t miss_ns;
};

/* For a run with these first and last samples. Returns false if the range has none of its time. */
bool time_range_resolve(const struct time_range *range, const struct clocks *first,
			const struct clocks *last, uint64_t interval_ns, struct cuts *cuts);

static inline bool is_after_cut(const struct clocks *clocks, struct cut cut)
{
	return clocks->ns[cut.clock] > cut.ns;
}

#endif
