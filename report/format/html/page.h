/* The parts of an HTML page. Every text that they take may be from the input, as it is. */
#ifndef REPORT_FORMAT_HTML_PAGE_H
#define REPORT_FORMAT_HTML_PAGE_H

#include "report/format/printer.h"

/* Charts are drawn to this width, and scaled to the page. */
#define CHART_WIDTH 1040
/* About what a character of a chart takes. */
#define CHAR_WIDTH 7
#define NR_SHADES 7

void page_begin(struct printer *printer, const char *kind, const char *title, const char *command);
void page_end(struct printer *printer);

void html_printf(struct printer *printer, const char *format, ...) PRINTF(2);
/* The two others are markup. */
void html_text(struct printer *printer, const char *before, const char *text, const char *after);

/* `hint` says how to read it, and may be NULL. */
void section_begin(struct printer *printer, const char *title, const char *hint);
void section_end(struct printer *printer);

/* `description` is for those who cannot see it. */
void chart_begin(struct printer *printer, int height, const char *description);
void chart_end(struct printer *printer);
void chart_text(struct printer *printer, double x, double y, const char *class, const char *text);
/* `tip` is shown on hovering, and may be NULL. */
void chart_box(struct printer *printer, double x, double y, double width, double height,
	       const char *class, const char *tip);
void chart_line(struct printer *printer, double x, double y, double to_x, double to_y,
		const char *class);

/* The cells of a grid's row, without <tr>. */
void html_cells(struct printer *printer, const struct grid *grid, size_t row, bool is_head);

#endif
