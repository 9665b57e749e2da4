/* One way to print reports and comparisons. */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "report/compare/bench_table.h"
#include "report/format/printer.h"
#include "report/tables/document.h"
#include "report/trees.h"

struct format {
	const char *name;   /* which is also its option */
	enum detail detail; /* that it needs of each row */
	bool for_programs;
	bool is_for_files; /* so it is not paged or coloured, and ignores the locale */
	bool needs_peaks;
	bool lacks_notes;  /* so the command must print them elsewhere */
	bool with_details; /* it can fold them away */
	size_t grid_width; /* 0 for any */

	void (*print_report)(struct printer *printer, const struct report *report);
	void (*print_topology)(struct printer *printer, const struct trees *trees); /* optional */
	/* A format for people has the first of these, and one for programs the other two. */
	void (*print_document)(struct printer *printer, struct document *document);
	void (*print_diff)(struct printer *printer, const struct comparison *comparison);
	void (*print_bench)(struct printer *printer, const struct bench_table *table);
};

/* Those whose files have nothing else to export. */
extern const struct format text_format, json_format, csv_format, markdown_format, html_format;

#endif
