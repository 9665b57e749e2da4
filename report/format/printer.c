#include "report/format/printer.h"

#define DRAIN_SIZE ((size_t)60 << 10)

struct printer printer_like(const struct printer *printer)
{
	return (struct printer){ .color = printer->color, .ascii = printer->ascii };
}

void printer_free(struct printer *printer)
{
	buf_free(&printer->buf);
}

size_t printer_lines(const struct printer *printer)
{
	size_t lines = 0;

	vec_for_each(c, &printer->buf)
		lines += *c == '\n';
	return lines;
}

void print_newline(struct printer *printer)
{
	buf_putc(&printer->buf, '\n');
	if (printer->drain && printer->buf.len >= DRAIN_SIZE)
		printer->drain(printer);
}

void print_inked(struct printer *printer, enum ink ink, struct slice text)
{
	static const char *const codes[] = {
		[INK_BOLD] = "\033[1m",	 [INK_DIM] = "\033[2m",	    [INK_WARN] = "\033[1;33m",
		[INK_UP] = "\033[1;35m", [INK_DOWN] = "\033[1;36m",
	};
	const bool inked = printer->color && ink != INK_PLAIN && text.len;

	if (inked)
		buf_puts(&printer->buf, codes[ink]);
	buf_add(&printer->buf, text.at, text.len);
	if (inked)
		buf_puts(&printer->buf, "\033[0m");
}

void print_clipped(struct printer *printer, enum ink ink, const char *text, size_t width)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, printer->ascii);
	text_shorten(&safe, 0, width);
	print_inked(printer, ink, slice_of_buf(&safe));
	print_newline(printer);
}

void print_wrapped(struct printer *printer, enum ink lead_ink, const char *lead, const char *text)
{
	const size_t indent = text_width(slice_of(lead));
	AUTO_BUF struct buf safe = { 0 };
	struct slice rest;

	text_put_safe(&safe, text, printer->ascii);
	rest = slice_of(buf_str(&safe));
	print_inked(printer, lead_ink, slice_of(lead));
	do {
		print_inked(printer, INK_PLAIN, text_wrap(&rest, PAGE_WIDTH - 1 - indent));
		print_newline(printer);
		buf_fill(&printer->buf, ' ', rest.len ? indent : 0);
	} while (rest.len);
}
