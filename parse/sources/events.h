/* perf events: their definitions in a run's header, and their readings in each sample. */
#ifndef PARSE_SOURCES_EVENTS_H
#define PARSE_SOURCES_EVENTS_H

#include "parse/sources/source.h"

#define MAX_EVENTS 256

struct event_info {
	char *name;
	char *pmu;  /* set for a bus or uncore event, which belongs to no CPU */
	char *unit; /* of the count times the scale */
	double scale;
	bool gauge; /* a reading such as a temperature, never to be subtracted */
};

struct event_infos {
	struct event_info *at;
	size_t len, cap;
};

struct event_reading {
	uint32_t event, cpu;
	uint64_t id; /* the kernel's, so a reopened counter has another */
	uint64_t value, enabled_ns, running_ns;
};

struct event_readings {
	struct event_reading *at; /* in the order of event_reading_compare() */
	size_t len, cap;
};

extern const struct source_parser events_parser;

const struct event_infos *run_events(const struct run_info *info);
bool run_has_bus_events(const struct run_info *info);
/* Copies the definition. */
void run_add_event(struct run_info *info, const struct event_info *event);
void event_info_free(struct event_info *event);

const struct event_readings *sample_events(const struct sample *sample);
/* By event, then CPU, then id. */
int event_reading_compare(const void *left, const void *right);
/* Appends a line of this source's data. */
void event_reading_put(struct buf *out, const struct event_reading *reading);

#endif
