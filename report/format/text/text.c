/* Text for a terminal or a mail. */
#include "report/documents.h"
#include "report/format/bench_sheet.h"
#include "report/format/diff_sheet.h"
#include "report/format/format.h"
#include "report/format/text/all.h"
#include "report/format/text/document.h"
#include "report/format/text/sheet.h"

static void print_report(struct printer *printer, const struct report *report)
{
	const struct query *query = report->view->query;
	const bool all_counters = query->all && !query->by;
	AUTO_DOCUMENT struct document document = { 0 };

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

static void print_diff(struct printer *printer, const struct comparison *comparison)
{
	AUTO_SHEET struct sheet sheet = { printer->ascii, SHEET_WIDTH };

	sheet_of_diff(&sheet, comparison);
	print_sheet(printer, &sheet);
}

static void print_bench(struct printer *printer, const struct bench_table *table)
{
	AUTO_SHEET struct sheet sheet = { printer->ascii, SHEET_WIDTH };

	sheet_of_bench(&sheet, table);
	print_sheet(printer, &sheet);
}

const struct format text_format = {
	.name = "text",
	.print_report = print_report,
	.print_topology = print_topology,
	.print_diff = print_diff,
	.print_bench = print_bench,
};
