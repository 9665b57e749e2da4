/* What a comparison keeps of a run: its totals and its levels, a few kilobytes on any machine. */
#ifndef COMPARE_RUN_SUMMARY_H
#define COMPARE_RUN_SUMMARY_H

#include "report/compare/level_match.h"
#include "report/metrics/run_values.h"

struct run_summary {
	struct run_info info; /* its settings include the kernel, the command and the topology */
	struct columns columns;
	struct notes notes;
	unsigned version;
	uint32_t cpus;
	uint64_t start_wall_ns; /* 0 if it has no wall clock */
	bool is_traced;
	bool succeeded;
	size_t variant;		  /* its number among those of its input; see variants.h */
	struct buf variant_label; /* empty if there is only one */
	struct run_values run_values;
	struct value *total;	      /* by column */
	VEC(struct level_key) levels; /* innermost first */
	VEC(struct value *) level_values;
};

struct run_summaries {
	struct run_summary *at;
	size_t len, cap;
};

/* False for a run that failed, lacks a score, lost its setting, was interrupted or is cut short. */
bool run_succeeded(const struct account *account);
/* Roughly, the bytes that a run takes in a comparison. */
uint64_t run_summary_size(const struct account *account, const struct columns *columns);
void run_summary_make(struct run_summary *summary, const struct view *view);
void run_summary_free(struct run_summary *summary);

#endif
