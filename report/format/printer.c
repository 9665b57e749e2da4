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

void print_bytes(struct printer *printer, struct substr bytes)
{
	buf_add(&printer->buf, bytes.at, bytes.len);
	if (printer->drain && printer->buf.len >= DRAIN_SIZE)
		printer->drain(printer);
}

void print_newline(struct printer *printer)
{
	print_bytes(printer, substr_of("\n"));
}

void print_styled(struct printer *printer, enum text_style style, struct substr text)
{
	static const char *const codes[] = {
		[TEXT_BOLD] = "\033[1m",  [TEXT_DIM] = "\033[2m",     [TEXT_WARN] = "\033[1;33m",
		[TEXT_UP] = "\033[1;35m", [TEXT_DOWN] = "\033[1;36m",
	};
	const bool styled = printer->color && style != TEXT_PLAIN && text.len;

	if (styled)
		buf_puts(&printer->buf, codes[style]);
	buf_add(&printer->buf, text.at, text.len);
	if (styled)
		buf_puts(&printer->buf, "\033[0m");
}

void print_clipped(struct printer *printer, enum text_style style, const char *text, size_t width)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, printer->ascii);
	text_shorten(&safe, 0, width);
	print_styled(printer, style, substr_of_buf(&safe));
	print_newline(printer);
}

void print_wrapped(struct printer *printer, enum text_style lead_style, const char *lead,
		   const char *text)
{
	const size_t indent = text_width(substr_of(lead));
	AUTO_BUF struct buf safe = { 0 };
	struct substr rest;

	text_put_safe(&safe, text, printer->ascii);
	rest = substr_of(buf_str(&safe));
	print_styled(printer, lead_style, substr_of(lead));
	do {
		print_styled(printer, TEXT_PLAIN, text_wrap(&rest, PAGE_WIDTH - 1 - indent));
		print_newline(printer);
		buf_fill(&printer->buf, ' ', rest.len ? indent : 0);
	} while (rest.len);
}
