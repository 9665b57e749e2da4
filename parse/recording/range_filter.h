/*
 * Picks the samples of a recorded run that lie in a range of time. The first gets the latest lines
 * from before it, so that what follows sees a run of its own.
 */
#ifndef PARSE_RECORDING_RANGE_FILTER_H
#define PARSE_RECORDING_RANGE_FILTER_H

#include "parse/arguments/time_range.h"
#include "parse/recording/checkpoint.h"
#include "parse/recording/survey.h"

/* Start with `range` and `stream` set. The stream must be able to seek. */
struct range_filter {
	const struct time_range *range;
	const struct stream *stream;
	struct file_survey file;
	bool has_file_survey;
	size_t next_run; /* of those */

	/* Of the present run. */
	enum { RANGE_UNPLACED, RANGE_BEFORE, RANGE_WITHIN, RANGE_AFTER } place;
	struct cuts cuts;
	struct clocks first;
	uint64_t first_jiffies;
	struct run_survey survey; /* `last_offset` is 0 if the run must be read through */
	struct checkpoint latest; /* of the samples before the range */
};

void range_filter_begin_run(struct range_filter *filter);
/* `in` has a whole sample, whose frame ends at `offset`. Gives where to read on, which may be far
 * ahead. */
uint64_t range_filter_after_frame(struct range_filter *filter, const struct source_input *in,
				  uint64_t offset);
/* Gives 1 if the sample in `in` is to be used, and 0 if not. `next` is NULL if no sample is known
 * to follow. */
int range_filter_take(struct range_filter *filter, const struct source_input *in,
		      const struct clocks *next, struct error *err);
void range_filter_free(struct range_filter *filter);

#endif
