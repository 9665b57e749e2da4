#include <time.h>

#include "parse/recording/read.h"
#include "parse/recording/write.h"
#include "schedstats/commands.h"
#include "schedstats/live.h"
#include "schedstats/run_browser.h"

#define SHORTEST_INTERVAL_MS 10
/* The first screen should not wait a whole interval for its second sample. */
#define FIRST_INTERVAL_NS (250 * NS_PER_MS)

/* Samples go through the text of a recording, so that top and record cannot disagree. */
struct top {
	struct tui_feed feed;
	struct machine machine;

	struct decoder *decoder;
	struct buf text;
};

static int take_sample(struct tui_feed *feed, struct error *err)
{
	struct top *top = (struct top *)feed;
	int status = machine_sample(&top->machine, &top->text, 0, err);

	if (status == 0)
		status = decoder_frame(top->decoder, substr_of_buf(&top->text), err);
	top->text.len = 0;
	return status;
}

static int start(struct top *top, struct error *err)
{
	struct run_info info = { 0 };

	(void)machine_start(&top->machine, err); /* if it cannot, the notes say so */
	machine_describe(&top->machine, &info);
	recording_put_header(&top->text, &info);
	run_info_free(&info);
	if (take_sample(&top->feed, err) < 0)
		return -1;
	nanosleep(&(struct timespec){ .tv_nsec =
					      (long)MIN(top->feed.interval_ns, FIRST_INTERVAL_NS) },
		  NULL);
	return take_sample(&top->feed, err);
}

static int watch(struct top *top, const struct options *options, const struct collector *collector)
{
	AUTO_VIEW struct view view = { 0 };
	struct tui_setup setup = { .feed = &top->feed };
	struct error err;

	if (live_open(&top->machine, options, &err) < 0)
		return fail(top->machine.bad_request ? EXIT_USAGE : EXIT_FAILED, &err);
	if (tui_check_terminal(&err) < 0 || start(top, &err) < 0)
		return fail(EXIT_FAILED, &err);
	setup.analysis = collector->current;
	if (analysis_view(setup.analysis, &options->query, &view, &err) < 0)
		return fail(EXIT_USAGE, &err);
	setup.label =
		setup.analysis->info.hostname ? setup.analysis->info.hostname : "this machine";
	return run_browser(options, &setup, &top->machine);
}

int cmd_top(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);
	const struct reader reader = loader_reader(&loader, &collector.sink);
	struct top top = { { take_sample, options->interval_ms * NS_PER_MS } };
	int status;

	if (options->nr_args || options->interval_ms < SHORTEST_INTERVAL_MS) {
		complain(options->nr_args ? "top takes no input; 'schedstats browse' does"
					  : "top needs an -I of 10 or more");
		return EXIT_USAGE;
	}
	collector.timeline = TIMELINE_FORGET;
	top.decoder = decoder_new("this machine", &reader);
	status = watch(&top, options, &collector);
	machine_close(&top.machine);

	decoder_free(top.decoder);
	buf_free(&top.text);
	return status;
}
