/* Where formatted output goes. It gathers in a buffer, which the owner drains. */
#ifndef FORMAT_PRINTER_H
#define FORMAT_PRINTER_H

#include "report/tables/grid.h"

#define PAGE_WIDTH 80

struct printer {
	struct buf buf;
	bool color, ascii;
	void (*drain)(struct printer *printer); /* NULL: keep it all */
};

/* A printer that keeps what it is given, in the style of another. */
struct printer printer_like(const struct printer *printer);
void printer_free(struct printer *printer);
#define AUTO_PRINTER __attribute__((cleanup(printer_free)))
size_t printer_lines(const struct printer *printer);

/* These two drain the buffer if it has grown large. */
void print_bytes(struct printer *printer, struct substr bytes);
void print_newline(struct printer *printer);
void print_styled(struct printer *printer, enum text_style style, struct substr text);
/* One line of text from an input, made safe and cut to a width with "...". */
void print_clipped(struct printer *printer, enum text_style style, const char *text, size_t width);
/* A paragraph, made safe and wrapped to the page, that hangs from `lead`. */
void print_wrapped(struct printer *printer, enum text_style lead_style, const char *lead,
		   const char *text);
/* Columns that do not fit in `width` go on below, with the first column repeated. 0: any width. */
void grid_print(struct printer *printer, const struct grid *grid, size_t width);

#endif
