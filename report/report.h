/* All that there is to say about a whole run, ready for a format. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/analysis.h"
#include "report/findings/quiet.h"
#include "report/findings/verdict.h"

struct report {
	const struct analysis *analysis;
	const struct view *view;
	struct notes notes;
	struct findings findings;
	struct workload_verdict verdict;
	struct quiet quiet;
};

void report_open(struct report *report, const struct analysis *analysis, const struct view *view);
/* For a stretch of the run. `is_step` is as in struct rule_input. */
void report_open_window(struct report *report, const struct analysis *analysis,
			const struct view *view, bool is_step);
void report_close(struct report *report);

#endif
