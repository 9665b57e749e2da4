#include "parse/schedstat/snapshot_range.h"

#include "parse/arguments/time_range.h"
#include "parse/sources/schedstat.h"

struct picker {
	struct sample_sink sink;
	const struct reader *reader;
	struct run_info *info, unused;
	uint64_t count, first_jiffies, last_jiffies;
	struct cuts cuts;
	struct sample held; /* the latest before the range */
	bool is_past;
};

static struct clocks clocks_at(const struct picker *picker, uint64_t jiffies)
{
	const uint64_t since = counter_gain(picker->first_jiffies, jiffies),
		       hz = picker->reader->hz;

	return (struct clocks){ .ns[CLOCK_KIND_MONOTONIC] = since / hz * NS_PER_SECOND +
							    since % hz * NS_PER_SECOND / hz };
}

static struct run_info *begin_counting(struct sample_sink *sink, enum input_kind kind,
				       const char *label, struct error *err)
{
	struct run_info *info = &((struct picker *)sink)->unused;

	(void)err;
	run_info_free(info);
	*info = (struct run_info){ kind, .label = xstrdup(label) };
	return info;
}

static int count(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct picker *picker = (struct picker *)sink;

	(void)err;
	picker->last_jiffies = sample_snapshot(sample)->jiffies;
	if (!picker->count++)
		picker->first_jiffies = picker->last_jiffies;
	return 0;
}

static struct run_info *begin_picking(struct sample_sink *sink, enum input_kind kind,
				      const char *label, struct error *err)
{
	struct picker *picker = (struct picker *)sink;
	const struct clocks first = { 0 }, last = clocks_at(picker, picker->last_jiffies);

	picker->info = picker->reader->sink->begin(picker->reader->sink, kind, label, err);
	if (picker->info && picker->info->part.is_cut) {
		error_format(
			err,
			"%s: --from and --to need the snapshots in one input; join them with cat",
			label);
		return NULL;
	}
	picker->is_past =
		!time_range_resolve(picker->reader->range, &first, &last, 0, &picker->cuts);
	if (picker->info)
		picker->info->part =
			(struct run_part){ true, true, .whole_ns = last.ns[CLOCK_KIND_MONOTONIC] };
	return picker->info;
}

static int pick(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct picker *picker = (struct picker *)sink;
	const struct clocks clocks = clocks_at(picker, sample_snapshot(sample)->jiffies);
	struct sample_sink *to = picker->reader->sink;
	struct run_part *part = &picker->info->part;

	if (picker->is_past)
		return 0;
	if (part->is_empty && !is_after_cut(&clocks, picker->cuts.from)) {
		part->skipped_ns = clocks.ns[CLOCK_KIND_MONOTONIC];
		part->skipped_jiffies =
			counter_gain(picker->first_jiffies, sample_snapshot(sample)->jiffies);
		sample_swap(&picker->held, sample);
		return 0;
	}
	if (part->is_empty && to->sample(to, &picker->held, err) < 0)
		return -1;
	part->is_empty = false;
	picker->is_past = is_after_cut(&clocks, picker->cuts.to);
	return to->sample(to, sample, err);
}

int snapshot_range_read(input_reader *read, struct stream *stream, const struct reader *reader,
			struct error *err)
{
	struct picker picker = { { begin_counting, count }, reader };
	struct reader own = *reader;
	int status;

	own.sink = &picker.sink;
	status = read(stream, &own, err);
	if (status == 0 && picker.count < 2)
		status = error_set(
			err,
			"%s: --from and --to need the snapshots in one input; join them with cat",
			stream->name);
	else if (status == 0 && !reader->hz)
		status = error_set(err, "%s has no clock, so --from and --to need --hz",
				   stream->name);
	picker.sink = (struct sample_sink){ begin_picking, pick };
	if (status == 0)
		status = stream_seek(stream, 0, err) < 0 || stream_fill(stream, 1, err) < 0
				 ? -1
				 : read(stream, &own, err);
	run_info_free(&picker.unused);
	sample_free(&picker.held);
	return status;
}
