/* One HTML page, which needs no network and no script. */
#include "report/format/bench_sheet.h"
#include "report/format/diff_sheet.h"
#include "report/format/format.h"
#include "report/format/html/report_page.h"
#include "report/format/html/sheet_page.h"

static void print_diff(struct printer *printer, const struct comparison *comparison)
{
	AUTO_SHEET struct sheet sheet = { printer->ascii };

	sheet_of_diff(&sheet, comparison);
	print_sheet_page(printer, &sheet, "diff");
}

static void print_bench(struct printer *printer, const struct bench_table *table)
{
	AUTO_SHEET struct sheet sheet = { printer->ascii, .with_details = true };

	sheet_of_bench(&sheet, table);
	print_sheet_page(printer, &sheet, "bench");
}

const struct format html_format = {
	.name = "html",
	.is_for_files = true,
	.needs_timeline = true,
	.print_report = print_report_page,
	.print_diff = print_diff,
	.print_bench = print_bench,
};
