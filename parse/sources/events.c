#include "parse/sources/events.h"

void event_info_free(struct event_info *event)
{
	free(event->name);
	free(event->pmu);
	free(event->unit);
}

static void free_infos(void *data)
{
	struct event_infos *events = data;

	vec_for_each(event, events)
		event_info_free(event);
	vec_free(events);
}

static void clear_readings(void *readings)
{
	((struct event_readings *)readings)->len = 0;
}

static void free_readings(void *readings)
{
	vec_free((struct event_readings *)readings);
}

static const struct attachment_type in_run = ATTACHMENT_TYPE(struct event_infos, NULL, free_infos);
static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct event_readings, clear_readings, free_readings);

const struct event_infos *run_events(const struct run_info *info)
{
	return attachments_peek(&info->sources, &in_run);
}

bool run_has_bus_events(const struct run_info *info)
{
	vec_for_each(event, run_events(info))
		if (event->pmu)
			return true;
	return false;
}

void run_add_event(struct run_info *info, const struct event_info *event)
{
	struct event_infos *events = attachments_get(&info->sources, &in_run);
	struct event_info *copy = vec_add(events);

	*copy = *event;
	copy->name = xstrdup(event->name);
	copy->pmu = event->pmu ? xstrdup(event->pmu) : NULL;
	copy->unit = event->unit ? xstrdup(event->unit) : NULL;
}

const struct event_readings *sample_events(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

static void read_definition(const struct source_input *in, const char *type, struct meta *line)
{
	struct event_infos *events;

	if (!streq(type, "event"))
		return;
	events = attachments_get(&in->info->sources, &in_run);
	/* A run's columns are fixed at its first sample. */
	if (in->past_header || events->len == MAX_EVENTS) {
		line->bad = in->past_header ? "type" : "name";
		return;
	}
	*vec_add(events) = (struct event_info){
		.name = xstrdup(meta_required(line, "name")),
		.pmu = meta_string_copy(line, "pmu"),
		.unit = meta_string_copy(line, "unit"),
		.scale = meta_real(line, "scale", 1),
		.gauge = meta_flag(line, "gauge"),
	};
}

static void put_definitions(const struct run_info *info, struct buf *out)
{
	vec_for_each(event, run_events(info)) {
		struct meta line = meta_new("event");

		meta_add_string(&line, "name", event->name);
		meta_add_string(&line, "pmu", event->pmu);
		meta_add_string(&line, "unit", event->unit);
		meta_add_real(&line, "scale", event->scale);
		meta_add_flag(&line, "gauge", event->gauge);
		meta_put(out, &line);
	}
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct event_readings *readings = attachments_get(&in->sample->sources, &in_sample);
	uint64_t n[6];

	if (!substr_numbers(&line, n, ARRAY_SIZE(n)) || n[0] >= run_events(in->info)->len ||
	    n[1] >= MAX_CPUS)
		return error_set(err, "not a reading of one of the run's events");
	if (readings->len == MAX_READINGS)
		return line_over_limit(err, MAX_READINGS, "readings of events");
	*vec_add(readings) =
		(struct event_reading){ (uint32_t)n[0], (uint32_t)n[1], n[2], n[3], n[4], n[5] };
	return 0;
}

void event_reading_put(struct buf *out, const struct event_reading *reading)
{
	const uint64_t numbers[] = { reading->event, reading->cpu,	  reading->id,
				     reading->value, reading->enabled_ns, reading->running_ns };

	buf_put_numbers(out, numbers, ARRAY_SIZE(numbers), '\n');
}

int event_reading_compare(const void *left, const void *right)
{
	const struct event_reading *a = left, *b = right;

	if (a->event != b->event)
		return COMPARE(a->event, b->event);
	return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->id, b->id);
}

static int sort_readings(const struct source_input *in, struct error *err)
{
	struct event_readings *readings = attachments_get(&in->sample->sources, &in_sample);

	(void)err;
	vec_sort(readings, event_reading_compare);
	return 0;
}

const struct source_parser events_parser = {
	.name = "events",
	.needs_header = true,
	.read_keys = read_definition,
	.read_line = read_line,
	.end_sample = sort_readings,
	.put_header_lines = put_definitions,
};
