#include "report/report.h"

#include "report/findings/wasted.h"

void report_open(struct report *report, const struct analysis *analysis, const struct view *view)
{
	*report = (struct report){ analysis, view };
	analysis_notes(analysis, view, &report->notes);
	checks_gather(&report->findings, &analysis->checks, view);
	/* A table by itself has no place for these. */
	if (view->query->by && view->query->detail != DETAIL_EVERYTHING)
		return;
	note_much_wasted(view, &report->findings, &report->notes);
	verdict_make(&report->verdict, view, &report->findings);
	quiet_find(&report->quiet, view, &report->findings);
}

void report_close(struct report *report)
{
	notes_free(&report->notes);
	findings_free(&report->findings);
	verdict_free(&report->verdict);
	quiet_free(&report->quiet);
}
