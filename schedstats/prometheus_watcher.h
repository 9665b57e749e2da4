/* --prometheus: sums the samples as they are recorded, and rewrites a file of those sums. */
#ifndef SCHEDSTATS_PROMETHEUS_WATCHER_H
#define SCHEDSTATS_PROMETHEUS_WATCHER_H

#include "report/services.h"
#include "schedstats/capture/recorder.h"
#include "schedstats/running_analysis.h"

/* It must stay where it is opened. */
struct prometheus_watcher {
	struct watcher watcher;
	const char *path;
	struct running_analysis running;
	uint64_t first_name_bytes; /* of the analysis, when it began */
	struct cells mark;	   /* the totals have all before it */
	struct service_totals totals;
	uint64_t due_ns; /* of the next rewrite, on the monotonic clock */
	int lock;	 /* the file that we wrote last, or -1 */
	bool is_stale;	 /* the file could not be brought up to date */
};

/* It checks that the file can be written, and leaves it as it is. */
int prometheus_watcher_open(struct prometheus_watcher *watcher, const struct options *options,
			    struct error *err);
void prometheus_watcher_close(struct prometheus_watcher *watcher);

#endif
