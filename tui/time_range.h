/* The segments of the timeline that every pane shows. */
#ifndef TUI_TIME_RANGE_H
#define TUI_TIME_RANGE_H

#include "report/accounting/timeline.h"

struct time_range {
	enum { RANGE_ALL, RANGE_LATEST, RANGE_PICKED } kind;
	uint64_t cursor,
		anchor; /* counted from the run's start, though early segments may be forgotten */
	bool anchored;	/* moving the cursor then extends the range */
};

/* As indices of the timeline as it is now. Both ends are included. */
void time_range_segments(const struct time_range *range, const struct timeline *timeline,
			 size_t *first, size_t *last);
void time_range_pick(struct time_range *range, const struct timeline *timeline, size_t first,
		     size_t last);
/* The timeline must have a segment. */
void time_range_move(struct time_range *range, const struct timeline *timeline, long by);

#endif
