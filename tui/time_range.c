#include "tui/time_range.h"

static size_t segment_at(const struct timeline *timeline, uint64_t position)
{
	return (size_t)MIN(MAX(position, timeline->forgotten) - timeline->forgotten,
			   timeline_segments(timeline) - 1);
}

void time_range_segments(const struct time_range *range, const struct timeline *timeline,
			 size_t *first, size_t *last)
{
	*first = *last = MAX(timeline_segments(timeline), 1) - 1;
	if (range->kind == RANGE_ALL)
		*first = 0;
	if (range->kind == RANGE_PICKED) {
		*first = segment_at(timeline, MIN(range->cursor, range->anchor));
		*last = segment_at(timeline, MAX(range->cursor, range->anchor));
	}
}

void time_range_pick(struct time_range *range, const struct timeline *timeline, size_t first,
		     size_t last)
{
	range->kind = RANGE_PICKED;
	range->anchor = timeline->forgotten + first;
	range->cursor = timeline->forgotten + last;
}

void time_range_move(struct time_range *range, const struct timeline *timeline, long by)
{
	const long last = (long)timeline_segments(timeline) - 1;
	const bool picked = range->kind == RANGE_PICKED;
	const long from = picked ? (long)segment_at(timeline, range->cursor) : last;
	size_t cursor = (size_t)MAX(MIN(from + by, last), 0);

	/* From the whole run, the first step goes to the end that it points away from. */
	if (range->kind == RANGE_ALL)
		cursor = by >= 0 ? 0 : (size_t)last;
	time_range_pick(range, timeline,
			picked && range->anchored ? segment_at(timeline, range->anchor) : cursor,
			cursor);
}
