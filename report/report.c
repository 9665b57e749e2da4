#include "report/report.h"

void report_open(struct report *report, const struct analysis *analysis, const struct view *view)
{
	*report = (struct report){ analysis, view };
	analysis_notes(analysis, view, &report->notes);
	checks_gather(&report->findings, &analysis->checks, view);
}

void report_close(struct report *report)
{
	notes_free(&report->notes);
	findings_free(&report->findings);
}
