#include "schedstats/export_recording.h"

#include <inttypes.h>

#include "parse/recording/copy.h"
#include "schedstats/load.h"
#include "schedstats/output.h"

/* The collector sees every sample too, so that the input and the options are checked as usual. */
struct copying {
	struct sample_sink sink;
	const struct options *options;
	struct collector collector;
	struct copy copy;
};

static void end_run(struct copying *copying)
{
	if (copying->collector.current)
		copy_end_run(&copying->copy, &copying->collector.current->info);
}

static struct run_info *begin_run(struct sample_sink *sink, enum input_kind kind, const char *label,
				  struct error *err)
{
	struct copying *copying = (struct copying *)sink;

	if (kind != INPUT_RECORDING) {
		error_format(err, "%s is %s, and --format recording takes only a recording", label,
			     kind == INPUT_TEXT ? "text" : "a perf.data");
		return NULL;
	}
	end_run(copying);
	return copying->collector.sink.begin(&copying->collector.sink, kind, label, err);
}

static bool is_offset(struct time_point point)
{
	return point.kind == TIME_FROM_START || point.kind == TIME_FROM_END;
}

/* The runs of -r and `bench` are alike. Those of --keep follow each other, and "-5m" is the last's.
 */
static bool replaces_earlier_runs(const struct options *options, const struct run_info *info)
{
	const struct time_range *range = &options->range;

	return info->keep_ns && is_offset(range->from.kind ? range->from : range->to);
}

static int take_sample(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct copying *copying = (struct copying *)sink;
	struct collector *collector = &copying->collector;
	const struct run_info *info = &collector->current->info;
	const uint64_t run = collector->runs + !collector->current_counted;

	if (!collector->wanted_run || run == collector->wanted_run) {
		if (!copying->copy.in_run && replaces_earlier_runs(copying->options, info))
			copy_start_over(&copying->copy);
		copy_sample(&copying->copy, info, sample);
	}
	return collector->sink.sample(&collector->sink, sample, err);
}

int export_recording(const struct options *options, struct spool *out)
{
	struct copying copying = {
		{ begin_run, take_sample }, options, collector_for(options), { options->redact }
	};
	AUTO_LOADER struct loader loader = { options, .transcript = &copying.copy.transcript };
	struct error err;
	const int read = load_into(&loader, &copying.sink, &err);
	int status;

	end_run(&copying);
	status = load_finish(&loader, &copying.collector, read, &err);
	if (status == EXIT_OK && copying.collector.runs > 1 && !options->run &&
	    (options->range.from.kind || options->range.to.kind))
		complain("note: this has a part of %" PRIu64 " of the input's %" PRIu64
			 " runs; --run N picks one",
			 copying.copy.runs, copying.collector.runs);
	*out = copying.copy.frames;
	copying.copy.frames = (struct spool){ 0 };
	copy_free(&copying.copy);
	collector_free(&copying.collector);
	return status;
}
