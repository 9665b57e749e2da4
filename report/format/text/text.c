/* Text for a terminal or a mail. */
#include "report/documents.h"
#include "report/format/format.h"
#include "report/format/text/all.h"
#include "report/format/text/document.h"

static void print_report(struct printer *printer, const struct report *report)
{
	const struct query *query = report->view->query;
	const bool all_counters = query->all && !query->by;
	AUTO_DOCUMENT struct document document = { .ascii = printer->ascii };

	(all_counters ? document_of_preface : document_of_report)(&document, report);
	print_document(printer, &document);
	if (all_counters)
		print_all_counters(printer, report->view);
}

static void print_topology(struct printer *printer, const struct trees *trees)
{
	AUTO_DOCUMENT struct document document = { 0 };

	document_of_topology(&document, trees);
	print_document(printer, &document);
}

const struct format text_format = {
	.name = "text",
	.grid_width = 100, /* wider than the page, since each side needs its columns */
	.print_report = print_report,
	.print_topology = print_topology,
	.print_document = print_document,
};
