#include "parse/recording/range_filter.h"

#include "parse/sources/schedstat.h"

void range_filter_begin_run(struct range_filter *filter)
{
	filter->place = RANGE_UNPLACED;
	filter->survey.last_offset = 0;
	checkpoint_free(&filter->latest);
}

/* `in` has the run's first sample. */
static void place_range(struct range_filter *filter, const struct source_input *in,
			const struct clocks *last)
{
	const struct clocks *first = &in->sample->clocks;

	filter->first = *first;
	filter->first_jiffies = sample_snapshot(in->sample)->jiffies;
	filter->place =
		time_range_resolve(filter->range, first, last, in->info->interval_ns, &filter->cuts)
			? RANGE_BEFORE
			: RANGE_AFTER;
	in->info->part =
		(struct run_part){ .is_cut = true,
				   .is_empty = true,
				   .whole_ns = minus_or_zero(last->ns[CLOCK_KIND_MONOTONIC],
							     first->ns[CLOCK_KIND_MONOTONIC]),
				   .start_wall_ns = first->ns[CLOCK_KIND_WALL],
				   .miss_ns = filter->cuts.miss_ns,
				   .to_wall_ns = filter->cuts.to.clock == CLOCK_KIND_WALL
							 ? filter->cuts.to.ns
							 : UINT64_MAX };
}

static const struct clocks *find_last(struct range_filter *filter, const struct clocks *first)
{
	if (!filter->has_file_survey)
		survey_file(&filter->file, filter->stream);
	filter->has_file_survey = true;
	for (size_t i = filter->next_run; i < filter->file.runs.len; i++) {
		const struct run_ends *run = &filter->file.runs.at[i];

		if (run->first.ns[CLOCK_KIND_MONOTONIC] == first->ns[CLOCK_KIND_MONOTONIC]) {
			filter->next_run = i + 1;
			return &run->last;
		}
	}
	return first;
}

uint64_t range_filter_after_frame(struct range_filter *filter, const struct source_input *in,
				  uint64_t offset)
{
	struct run_survey *survey = &filter->survey;

	if (filter->place == RANGE_UNPLACED && in->info->id) {
		if (!survey_run(survey, filter->stream, offset, in->info->id))
			survey->last_offset = survey->checkpoints.len = 0;
		place_range(filter, in,
			    survey->last_offset ? &survey->last
						: find_last(filter, &in->sample->clocks));
		for (size_t i = 0; filter->place == RANGE_BEFORE && i < survey->checkpoints.len;
		     i++)
			if (!is_after_cut(&survey->checkpoints.at[i].clocks, filter->cuts.from))
				offset = survey->checkpoints.at[i].offset;
	}
	return filter->place == RANGE_AFTER ? MAX(offset, survey->last_offset) : offset;
}

int range_filter_take(struct range_filter *filter, const struct source_input *in,
		      const struct clocks *next, struct error *err)
{
	const struct clocks *clocks = &in->sample->clocks;
	struct run_part *part = &in->info->part;

	if (filter->place == RANGE_UNPLACED)
		place_range(filter, in, find_last(filter, clocks));
	if (filter->place == RANGE_WITHIN) {
		filter->place = is_after_cut(clocks, filter->cuts.to) ? RANGE_AFTER : RANGE_WITHIN;
		return 1;
	}
	if (filter->place == RANGE_AFTER || !next || !is_after_cut(next, filter->cuts.from))
		return 0;
	filter->place = RANGE_WITHIN;
	part->is_empty = false;
	part->skipped_ns = minus_or_zero(clocks->ns[CLOCK_KIND_MONOTONIC],
					 filter->first.ns[CLOCK_KIND_MONOTONIC]);
	part->skipped_jiffies =
		counter_gain(filter->first_jiffies, sample_snapshot(in->sample)->jiffies);
	return checkpoint_read(&filter->latest, in, err) < 0 ? -1 : 1;
}

void range_filter_free(struct range_filter *filter)
{
	checkpoint_free(&filter->latest);
	vec_free(&filter->survey.checkpoints);
	vec_free(&filter->file.runs);
}
