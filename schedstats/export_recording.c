#include "schedstats/export_recording.h"

#include "parse/recording/copy.h"
#include "schedstats/load.h"
#include "schedstats/output.h"

/* The collector sees every sample too, so that the input and the options are checked as usual. */
struct copying {
	struct sample_sink sink;
	const struct options *options;
	struct collector collector;
	struct copy copy; /* its frames are of the present input */
	struct spool *out;
	VEC(uint64_t) runs;  /* the numbers of those that are copied */
	size_t earlier_runs; /* how many of them are of earlier inputs */
};

static void end_run(struct copying *copying)
{
	const struct analysis *analysis = copying->collector.current;

	if (!analysis || !copying->copy.in_run)
		return;
	copy_end_run(&copying->copy, &analysis->info);
	vec_for_each(note, &analysis->info.notes)
		if (note->is_of_damage)
			complain("note: %s", note->message);
}

static void end_input(struct copying *copying)
{
	struct spool *frames = &copying->copy.frames;
	AUTO_SPOOL_READER struct spool_reader reader = { frames };

	for (uint64_t i = 0; i < frames->len; i++) {
		const struct substr frame = spool_read(&reader, i);

		spool_add(copying->out, frame.at, frame.len);
	}
	spool_free(frames);
	copying->earlier_runs = copying->runs.len;
}

static struct run_info *begin_run(struct sample_sink *sink, enum input_kind kind, const char *label,
				  struct error *err)
{
	struct copying *copying = (struct copying *)sink;
	const struct analysis *before = copying->collector.current;

	if (kind != INPUT_RECORDING) {
		error_format(err, "%s is %s, and --format recording takes only a recording", label,
			     kind == INPUT_TEXT ? "text" : "a perf.data");
		return NULL;
	}
	end_run(copying);
	if (before && !streq(before->info.label, label))
		end_input(copying);
	return copying->collector.sink.begin(&copying->collector.sink, kind, label, err);
}

static bool is_offset(struct time_point point)
{
	return point.kind == TIME_FROM_START || point.kind == TIME_FROM_END;
}

/* The runs of -r and `bench` are alike. Those of --keep follow each other, so "-5m" means the last.
 */
static void add_run(struct copying *copying, const struct run_info *info, uint64_t run)
{
	const struct time_range *range = &copying->options->range;

	if (info->keep_ns && is_offset(range->from.kind ? range->from : range->to)) {
		spool_free(&copying->copy.frames);
		copying->runs.len = copying->earlier_runs;
	}
	*vec_add(&copying->runs) = run;
}

static int take_sample(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct copying *copying = (struct copying *)sink;
	struct collector *collector = &copying->collector;
	const struct run_info *info = &collector->current->info;
	const uint64_t run = collector->runs + !collector->current_counted;

	if (!collector->wanted_run || run == collector->wanted_run) {
		if (!copying->copy.in_run)
			add_run(copying, info, run);
		copy_sample(&copying->copy, info, sample);
	}
	return collector->sink.sample(&collector->sink, sample, err);
}

/* A report of the copy opens its last run, and one of the range may have chosen another. */
static void tell_runs(const struct copying *copying)
{
	const size_t count = copying->runs.len;

	for (size_t i = 0; i < count && count > 1 && copying->collector.kept->info.part.is_cut; i++)
		if (copying->runs.at[i] == copying->collector.kept->run)
			complain("note: the copy has parts of %zu runs; 'report --run %zu' shows "
				 "the one "
				 "that a report of this range shows",
				 count, i + 1);
}

int export_recording(const struct options *options, struct spool *out)
{
	struct copying copying = { { begin_run, take_sample },
				   options,
				   collector_for(options),
				   { options->redact },
				   out };
	AUTO_LOADER struct loader loader = { options, .transcript = &copying.copy.transcript };
	struct error err;
	const int read = load_into(&loader, &copying.sink, &err);
	int status;

	end_run(&copying);
	end_input(&copying);
	status = load_finish(&loader, &copying.collector, read, &err);
	if (status == EXIT_OK)
		tell_runs(&copying);
	vec_free(&copying.runs);
	copy_free(&copying.copy);
	collector_free(&copying.collector);
	return status;
}
