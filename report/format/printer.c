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

/* The first column, and then those from `first` up to `end`. */
static void print_panel(struct printer *printer, const struct grid *grid, size_t first, size_t end)
{
	size_t row = 0;

	vec_for_each(row_end, &grid->row_ends) {
		size_t blanks = 0; /* held back, so that no line ends in them */

		for (size_t i = 0; i < end && row + i < *row_end; i = MAX(i + 1, first)) {
			const struct grid_cell *cell = &grid->cells.at[row + i];
			const struct grid_column *column = &grid->columns.at[i];
			const size_t slack = column->width - cell->width;

			blanks += column->left ? 0 : slack;
			if (cell->len) {
				buf_fill(&printer->buf, ' ', blanks);
				print_styled(
					printer, cell->style,
					(struct substr){ grid->text.at + cell->start, cell->len });
				blanks = 0;
			}
			blanks += (column->left ? slack : 0) + (column->width ? GRID_GAP : 0);
		}
		print_newline(printer);
		row = *row_end;
	}
}

void grid_print(struct printer *printer, const struct grid *grid, size_t width)
{
	for (size_t first = 1, end; first <= grid->columns.len;
	     first = end + (end == grid->columns.len)) {
		size_t used = grid->columns.at[0].width;

		for (end = first; end < grid->columns.len; end++) {
			used += grid->columns.at[end].width ? GRID_GAP + grid->columns.at[end].width
							    : 0;
			if (width && used > width && end > first)
				break;
		}
		if (first > 1)
			print_newline(printer);
		print_panel(printer, grid, first, end);
	}
}
