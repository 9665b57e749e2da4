#include "report/report.h"

#include "report/findings/wasted.h"

static void conclude(struct report *report)
{
	const struct view *view = report->view;

	analysis_notes(report->analysis, view, &report->notes);
	/* A table by itself has no place for these. */
	if (view->query->by && view->query->detail != DETAIL_EVERYTHING)
		return;
	note_much_wasted(view, &report->findings, &report->notes);
	verdict_make(&report->verdict, view, &report->findings);
	quiet_find(&report->quiet, view, &report->findings);
}

void report_open(struct report *report, const struct analysis *analysis, const struct view *view)
{
	*report = (struct report){ analysis, view };
	checks_gather(&report->findings, &analysis->checks, view);
	conclude(report);
}

void report_open_window(struct report *report, const struct analysis *analysis,
			const struct view *view, bool is_step)
{
	*report = (struct report){ analysis, view };
	check_window(&report->findings, view, is_step);
	conclude(report);
}

void report_close(struct report *report)
{
	notes_free(&report->notes);
	findings_free(&report->findings);
	verdict_free(&report->verdict);
	quiet_free(&report->quiet);
}
