/* One run, analysed as its samples arrive; and the sink that makes one for each run of an input. */
#ifndef REPORT_ANALYSIS_H
#define REPORT_ANALYSIS_H

#include "report/accounting/timeline.h"
#include "report/compare/run_summary.h"
#include "report/findings/check.h"
#include "report/sources/threads/picked_process.h"
#include "report/tables/peaks.h"
#include "report/tables/rows/intervals.h"

struct analysis {
	struct run_info info;
	uint64_t run, runs;	      /* its number, from 1, and how many its input has */
	uint64_t next_in_range;	      /* a later run that has more of --from and --to, or 0 */
	struct picked_process picked; /* by -p */
	struct account account;
	struct columns columns;
	struct checks checks;
	struct timeline timeline;
	struct peaks peaks;
	struct intervals intervals; /* for --by time */
	struct cells previous;	    /* the mark at the sample before, if anything needs it */
	struct cells row_start;	    /* the mark where the next row of --by time begins */
};

struct analyses {
	struct analysis **at;
	size_t len, cap;
};

void analysis_free(struct analysis *analysis);
/* The view of the whole run. */
int analysis_view(const struct analysis *analysis, const struct query *query, struct view *view,
		  struct error *err);
void analysis_notes(const struct analysis *analysis, const struct view *view, struct notes *notes);

/* For a comparison. The summary outlasts the analysis. */
void analysis_summarise(const struct view *view, struct run_summary *summary);

struct collector {
	struct sample_sink sink;
	const struct query *query;
	uint64_t wanted_run;	  /* 0: every run */
	uint64_t wanted_snapshot; /* of a text; 0: all of them */
	enum timeline_policy timeline;
	bool checks_steps, finds_peaks;
	bool logs_each_thread;	   /* as in struct account */
	bool skip_unknown_metrics; /* rather than fail, as another run may have their fields */

	/* Optional. Called with the view of each interval. */
	int (*on_interval)(struct collector *collector, const struct analysis *analysis,
			   const struct view *view, struct error *err);
	/* Optional. Takes each finished run; without it, one is left in `kept`: the one that has
	 * the wall time of --from or --to, or else the last. */
	int (*on_run)(struct collector *collector, struct analysis *analysis, struct error *err);
	void *context; /* for those two */

	struct analysis *current, *kept;
	uint64_t runs, snapshots;
	uint64_t given_bytes; /* roughly what summaries of the runs given to `on_run` take */
	bool current_counted, has_result;
	struct run_part outside; /* of the last run that --from and --to select nothing of */
	bool lost_run;		 /* one had no sample */
	bool misused;		 /* the error was in the query, and not in the input */
};

/* Sets up the sink of a collector whose options are filled in. */
void collector_init(struct collector *collector);
/* After the last input. */
int collector_finish(struct collector *collector, struct error *err);
void collector_free(struct collector *collector);

#endif
