/* The parts of an HTML page. Every text that they take may be from the input, as it is. */
#ifndef REPORT_FORMAT_HTML_PAGE_H
#define REPORT_FORMAT_HTML_PAGE_H

#include "report/format/printer.h"

/* The last three may be NULL. */
struct page_header {
	const char *kind, *title;
	const char *style; /* rules to add to page.css */
	const char *origin, *machine, *command;
};

void page_begin(struct printer *printer, const struct page_header *header);
void page_end(struct printer *printer);

void html_printf(struct printer *printer, const char *format, ...) PRINTF(2);
/* The two others are markup. */
void html_text(struct printer *printer, const char *before, const char *text, const char *after);

/* `hint` says how to read it, and may be NULL. */
void section_begin(struct printer *printer, const char *title, const char *hint);
void section_end(struct printer *printer);

/* The cells of a grid's row, without <tr>. */
void html_cells(struct printer *printer, const struct grid *grid, size_t row, bool is_head);

#endif
