/* A run as a Perfetto trace: counter tracks nested as the domains are, and the worst waits as
 * slices. */
#ifndef REPORT_FORMAT_EXPORT_PERFETTO_H
#define REPORT_FORMAT_EXPORT_PERFETTO_H

#include "lib/spool.h"
#include "report/sources/trace/trace.h"
#include "report/tables/view.h"

struct placed_wait {
	struct long_wait wait;
	uint64_t start_ns; /* on the trace's clock */
};

/* A zeroed one is ready for a run's first interval. */
struct perfetto {
	struct spool trace; /* its bytes, in pieces */
	struct buf piece;
	struct buf packet, body, inner; /* messages being built */
	uint64_t root;			/* the uuid of the outermost track */
	uint64_t intervals, end_ns;
	struct map track_by_uuid; /* the index plus one */
	VEC(struct track) tracks;
	VEC(struct placed_wait) open_waits; /* at the latest interval's end */
};

/* The view's window is the interval. The run must be timed. */
void perfetto_add_interval(struct perfetto *perfetto, const struct view *view);
/* Ends every track. `trace` is then whole. */
void perfetto_finish(struct perfetto *perfetto);
void perfetto_free(struct perfetto *perfetto);

#endif
