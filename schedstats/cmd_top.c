#include <time.h>

#include "parse/recording/read.h"
#include "parse/recording/write.h"
#include "schedstats/commands.h"
#include "schedstats/live.h"
#include "schedstats/run_browser.h"

#define SHORTEST_INTERVAL_MS 10
/* The first screen should not wait a whole interval for its second sample. */
#define FIRST_INTERVAL_NS (250 * NS_PER_MS)
#define SAMPLES_A_CHECKPOINT 60

/* The samples from `first_sample` on, analysed for one workload. It points into itself. */
struct analysed {
	struct options options;
	struct loader loader;
	struct collector collector;
	struct decoder *decoder;
	uint64_t first_sample;
};

/* Samples go through the text of a recording, so that top and record cannot disagree. */
struct top {
	struct tui_setup setup;
	const struct options *options;
	struct machine machine;
	struct analysed *shown;

	/* That text, for another workload. It starts at a checkpoint before the timeline does. */
	struct buf header;
	struct spool samples;
	uint64_t start_ns; /* of the very first, on the monotonic clock */
};

static void analysed_free(struct analysed *analysed)
{
	if (!analysed)
		return;
	decoder_free(analysed->decoder);
	collector_free(&analysed->collector);
	loader_free(&analysed->loader);
	free((char *)analysed->options.query.threads.cgroup);
	free(analysed);
}

static struct analysed *analysed_new(const struct top *top, const struct thread_query *workload)
{
	struct analysed *analysed = xcalloc(1, sizeof(*analysed));
	struct reader reader;

	analysed->options = options_for_workload(top->options, workload);
	analysed->loader.options = &analysed->options;
	analysed->collector = collector_for(&analysed->options);
	analysed->collector.timeline = TIMELINE_FORGET;
	analysed->collector.logs_each_thread = true;
	reader = loader_reader(&analysed->loader, &analysed->collector.sink);
	analysed->decoder = decoder_new("this machine", &reader);
	analysed->first_sample = top->samples.first;
	return analysed;
}

/* Gives an exit status. */
static int read_history(const struct top *top, struct analysed *analysed, struct error *err)
{
	AUTO_SPOOL_READER struct spool_reader reader = { &top->samples };
	AUTO_VIEW struct view view = { 0 };

	if (decoder_frame(analysed->decoder, substr_of_buf(&top->header), err) < 0)
		return EXIT_FAILED;
	for (uint64_t i = top->samples.first; i < top->samples.len; i++)
		if (decoder_frame(analysed->decoder, spool_read(&reader, i), err) < 0)
			return EXIT_FAILED;
	return analysis_view(analysed->collector.current, &analysed->options.query, &view, err) < 0
		       ? EXIT_USAGE
		       : EXIT_OK;
}

static void show(struct top *top, struct analysed *analysed)
{
	struct analysis *analysis = analysed->collector.current;
	const uint64_t first_ns = moment_of(&analysis->account.start).clocks[CLOCK_KIND_MONOTONIC];

	analysed_free(top->shown);
	top->shown = analysed;
	top->start_ns = analysed->first_sample ? top->start_ns : first_ns;
	analysis->info.part.skipped_ns = first_ns - top->start_ns;
	top->setup.analysis = analysis;
	top->setup.query = &analysed->options.query;
	top->setup.label = analysis->info.hostname ? analysis->info.hostname : "this machine";
}

/* Gives an exit status. After a failure, what was shown still is. */
static int analyse(struct top *top, const struct thread_query *workload, struct error *err)
{
	struct analysed *analysed = analysed_new(top, workload);
	const int status = read_history(top, analysed, err);

	if (status == EXIT_OK)
		show(top, analysed);
	else
		analysed_free(analysed);
	return status;
}

static int set_workload(struct tui_setup *setup, const struct thread_query *workload,
			struct error *err)
{
	return analyse((struct top *)setup, workload, err) == EXIT_OK ? 0 : -1;
}

static int read_machine(struct top *top, struct buf *text, struct error *err)
{
	const bool is_checkpoint = top->samples.len && top->samples.len % SAMPLES_A_CHECKPOINT == 0;

	text->len = 0;
	if (machine_sample(&top->machine, text, is_checkpoint ? SAMPLE_CHECKPOINT : 0, err) < 0)
		return -1;
	spool_add(&top->samples, text->at, text->len);
	return 0;
}

static int take_sample(struct tui_setup *setup, struct error *err)
{
	struct top *top = (struct top *)setup;
	AUTO_BUF struct buf text = { 0 };
	uint64_t oldest;

	if (read_machine(top, &text, err) < 0 ||
	    decoder_frame(top->shown->decoder, substr_of_buf(&text), err) < 0)
		return -1;
	oldest = top->shown->first_sample + setup->analysis->timeline.forgotten;
	spool_forget(&top->samples, oldest - oldest % SAMPLES_A_CHECKPOINT);
	return 0;
}

static int start(struct top *top, struct error *err)
{
	const struct timespec pause = { .tv_nsec = (long)MIN(top->setup.interval_ns,
							     FIRST_INTERVAL_NS) };
	AUTO_BUF struct buf text = { 0 };
	struct run_info info = { 0 };

	top->machine.keeps_latest = true;
	(void)machine_start(&top->machine, err); /* if it cannot, the notes say so */
	machine_describe(&top->machine, &info);
	recording_put_header(&top->header, &info);
	run_info_free(&info);
	if (read_machine(top, &text, err) < 0)
		return -1;
	nanosleep(&pause, NULL);
	return read_machine(top, &text, err);
}

static int watch(struct top *top)
{
	struct error err;
	int status;

	if (live_open(&top->machine, top->options, &err) < 0)
		return fail(top->machine.bad_request ? EXIT_USAGE : EXIT_FAILED, &err);
	if (tui_check_terminal(&err) < 0 || start(top, &err) < 0)
		return fail(EXIT_FAILED, &err);
	status = analyse(top, &top->options->query.threads, &err);
	return status == EXIT_OK ? run_browser(top->options, &top->setup, &top->machine)
				 : fail(status, &err);
}

int cmd_top(const struct options *options)
{
	struct top top = { { .set_workload = set_workload,
			     .take_sample = take_sample,
			     .interval_ns = options->interval_ms * NS_PER_MS },
			   options };
	int status;

	if (options->nr_args || options->interval_ms < SHORTEST_INTERVAL_MS) {
		complain(options->nr_args ? "top takes no input; 'schedstats browse' does"
					  : "top needs an -I of 10 or more");
		return EXIT_USAGE;
	}
	status = watch(&top);
	machine_close(&top.machine);
	analysed_free(top.shown);
	spool_free(&top.samples);
	buf_free(&top.header);
	return status;
}
