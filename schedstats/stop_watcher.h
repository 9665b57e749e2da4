/* --stop-on: analyses the samples as they are recorded, until a test holds. */
#ifndef SCHEDSTATS_STOP_WATCHER_H
#define SCHEDSTATS_STOP_WATCHER_H

#include "schedstats/capture/recorder.h"
#include "schedstats/running_analysis.h"

/* Fields are tested in each interval. Rules are tested in the steps of bursts, and in longer spans
 * for those that need some seconds. */
enum stop_span { SPAN_INTERVAL, SPAN_STEP, SPAN_LONG, NR_STOP_SPANS };

/* A finding's code, or a field and a limit. */
struct stop_test {
	char *name;
	char sign; /* '<', '>', or 0 for a finding */
	double limit;
	enum unit_kind unit; /* that the limit was given in; UNIT_NUMBER for none */
};

/* It must stay where it is opened. */
struct stop_watcher {
	struct watcher watcher;
	VEC(struct stop_test) tests;
	struct running_analysis running;
	struct cells marks[NR_STOP_SPANS]; /* where each span that is tested began */
	bool has_interval;

	char *reason;		 /* NULL until a test holds */
	struct time_range range; /* in which it did */
};

/* An error is one of usage. Close it either way. */
int stop_watcher_open(struct stop_watcher *watcher, const struct options *options,
		      struct error *err);
/* Fails if a finding that it waits for needs data that will not be recorded. */
int stop_watcher_check_rules(const struct stop_watcher *watcher, bool has_schedstat,
			     struct error *err);
void stop_watcher_close(struct stop_watcher *watcher);

#endif
