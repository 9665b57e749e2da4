/* What a comparison keeps of a run: its totals and its levels, a few kilobytes on any machine. */
#ifndef COMPARE_RUN_SUMMARY_H
#define COMPARE_RUN_SUMMARY_H

#include "report/analysis.h"
#include "report/compare/level_match.h"

struct run_summary {
	struct run_info info; /* its settings include the kernel, the command and the topology */
	struct columns columns;
	struct notes notes;
	unsigned version;
	uint32_t cpus;
	bool sound; /* it has counts, ran to its end, and its command succeeded */
	bool since_boot;
	struct value jiffies, seconds, workload_seconds;
	struct value *total;
	VEC(struct level_key) levels; /* innermost first */
	VEC(struct value *) level_values;
};

/* Takes the analysis's run_info and columns. */
void run_summary_make(struct run_summary *summary, struct analysis *analysis,
		      const struct view *view);
void run_summary_free(struct run_summary *summary);
/* Gives NULL if the run does not say. */
const char *run_summary_setting(const struct run_summary *summary, const char *name);

#endif
