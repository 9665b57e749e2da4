#include "report/report.h"

void report_open(struct report *report, const struct analysis *analysis, const struct view *view)
{
	*report = (struct report){ analysis, view };
	analysis_notes(analysis, view, &report->notes);
	bursts_gather(&report->findings, &analysis->bursts, view);
}

void report_close(struct report *report)
{
	notes_free(&report->notes);
	findings_free(&report->findings);
}

void report_print(struct printer *printer, const struct report *report)
{
	const struct query *query = report->view->query;

	if (query->json)
		print_json(printer, report);
	else if (query->csv)
		print_csv(printer, report);
	else if (query->by != BY_DEFAULT)
		print_by(printer, report, query->by);
	else if (query->all)
		print_all(printer, report);
	else if (query->fields || query->sort)
		print_by(printer, report, BY_DOMAIN);
	else
		print_summary(printer, report);
}
