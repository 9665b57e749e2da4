#include "report/format/formats.h"

#include "report/format/comparison/bench.h"
#include "report/format/comparison/diff.h"

const struct format *const formats[] = { &text_format,	   &json_format, &csv_format,
					 &markdown_format, &html_format, NULL };

void format_diff(const struct format *format, struct printer *printer,
		 const struct comparison *comparison)
{
	AUTO_DOCUMENT struct document document = { "diff", format->grid_width, printer->ascii,
						   format->with_details };

	if (format->print_diff) {
		format->print_diff(printer, comparison);
		return;
	}
	document_of_diff(&document, comparison);
	format->print_document(printer, &document);
}

void format_bench(const struct format *format, struct printer *printer,
		  const struct bench_table *table)
{
	AUTO_DOCUMENT struct document document = { "bench", format->grid_width, printer->ascii,
						   format->with_details };

	if (format->print_bench) {
		format->print_bench(printer, table);
		return;
	}
	document_of_bench(&document, table);
	format->print_document(printer, &document);
}
