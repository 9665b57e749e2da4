/* Counts the events of -e on every CPU. */
#include "parse/sources/schedstat.h"
#include "schedstats/capture/pmu/counters.h"
#include "schedstats/capture/sources/source.h"

struct state {
	struct events events;
	struct counters counters;
};

static int check(void *state, struct sampling *sampling, struct error *err)
{
	return events_resolve(&((struct state *)state)->events, &sampling->root,
			      sampling->request.event_lists, sampling->request.nr_event_lists, err);
}

/* An event that cannot be opened becomes a note, in describe(). */
static int start(void *data, const struct sampling *sampling, struct error *warning)
{
	struct state *state = data;

	(void)warning;
	if (state->events.all.len)
		counters_open(&state->counters, &state->events, &sampling->online,
			      &real_perf_calls);
	return 0;
}

static void describe(const void *data, const struct sampling *sampling, struct run_info *info)
{
	const struct state *state = data;

	(void)sampling;
	vec_for_each(event, &state->events.all) {
		run_add_event(info, &event->info);
		if (event->why_uncounted)
			notes_add(&info->notes, "event-unavailable", NULL,
				  "%s cannot be counted: %s", event->info.name,
				  event->why_uncounted);
	}
}

static int read_source(void *state, struct sampling *sampling, struct buf *data, struct error *err)
{
	(void)err;
	counters_read(&((struct state *)state)->counters, &sampling->online,
		      &sample_schedstat(&sampling->sample)->evidence.bounced, data);
	return 0;
}

static void close_source(void *data)
{
	struct state *state = data;

	counters_close(&state->counters);
	events_free(&state->events);
}

const struct source_sampler events_sampler = {
	.parser = &events_parser,
	.state_size = sizeof(struct state),
	.check = check,
	.start = start,
	.describe = describe,
	.read = read_source,
	.close = close_source,
};
