#include "report/format/html/page.h"

#include <math.h>

#define SHORT_HEADING 10

/* page.css and page.js, which the build puts in files of their own. */
extern const unsigned char page_css[], page_js[];
extern const size_t page_css_size, page_js_size;

void html_printf(struct printer *printer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(&printer->buf, format, args);
	va_end(args);
}

static void put_escaped(struct buf *out, struct substr text)
{
	for (size_t i = 0; i < text.len; i++) {
		if (strchr("<>&\"'", text.at[i]))
			buf_printf(out, "&#%d;", text.at[i]);
		else
			buf_putc(out, text.at[i]);
	}
}

void html_text(struct printer *printer, const char *before, const char *text, const char *after)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, printer->ascii);
	buf_puts(&printer->buf, before);
	put_escaped(&printer->buf, substr_of_buf(&safe));
	print_bytes(printer, substr_of(after));
}

void page_begin(struct printer *printer, const struct page_header *header)
{
	html_printf(printer,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	html_text(printer, "<title>schedstats: ", header->title, "</title>\n<style>\n");
	buf_add(&printer->buf, page_css, page_css_size);
	html_printf(printer, "%s", header->style);
	html_printf(printer,
		    "</style>\n</head>\n<body>\n<header>\n<p class=\"brand\">schedstats %s</p>\n",
		    header->kind);
	html_text(printer, "<h1>", header->title, "</h1>\n");
	if (header->origin)
		html_text(printer, "<p class=\"origin\">", header->origin, "</p>\n");
	if (header->machine)
		html_text(printer, "<p class=\"origin\">", header->machine, "</p>\n");
	if (header->command)
		html_text(printer, "<code>", header->command, "</code>\n");
	html_printf(printer, "</header>\n<main>\n");
}

void page_end(struct printer *printer)
{
	html_printf(printer,
		    "</main>\n<footer>&gt;= marks a lower bound, ~ before a value an estimate, and "
		    "- a value that "
		    "is absent. "
		    "<code>schedstats explain NAME</code> explains any heading or finding. Made "
		    "by " PACKAGE_STRING ".</footer>\n<script>\n");
	buf_add(&printer->buf, page_js, page_js_size);
	html_printf(printer, "</script>\n</body>\n</html>\n");
}

void section_begin(struct printer *printer, const char *title, const char *hint)
{
	html_text(printer, "<section>\n<h2>", title, "</h2>\n");
	if (hint)
		html_text(printer, "<p class=\"hint\">", hint, "</p>\n");
}

void section_end(struct printer *printer)
{
	html_printf(printer, "</section>\n");
}

/* A long path or setting then wraps between its parts. */
static void put_heading(struct buf *out, struct substr text)
{
	for (size_t i = 0; i < text.len; i++) {
		put_escaped(out, (struct substr){ &text.at[i], 1 });
		if (text.len > SHORT_HEADING && (text.at[i] == '/' || text.at[i] == '='))
			buf_puts(out, "<wbr>");
	}
}

void html_cells(struct printer *printer, const struct grid *grid, size_t row, bool is_head)
{
	static const char *const classes[] = {
		[TEXT_PLAIN] = "",    [TEXT_BOLD] = "bold", [TEXT_DIM] = "dim",
		[TEXT_WARN] = "warn", [TEXT_UP] = "up",	    [TEXT_DOWN] = "down"
	};
	const char *tag = is_head ? "th" : "td";

	for (size_t column = 0; column < grid->columns.len; column++) {
		const struct grid_cell *cell = grid_cell(grid, row, column);
		const char *class = cell && !is_head ? classes[cell->style] : "";
		const struct grid_column *own = &grid->columns.at[column];
		const char *place = own->left ? "left" : own->starts_side ? "side" : "";

		html_printf(printer, "<%s", tag);
		if (*class || *place)
			html_printf(printer, " class=\"%s%s%s\"", place,
				    *place && *class ? " " : "", class);
		if (cell && !isnan(cell->order))
			html_printf(printer, " data-order=\"%.9g\"", cell->order);
		buf_putc(&printer->buf, '>');
		(is_head ? put_heading : put_escaped)(&printer->buf, grid_cell_text(grid, cell));
		html_printf(printer, "</%s>", tag);
	}
}
