#include "report/format/text/sheet.h"

#include "report/format/text/document.h"

#define LEAD_WIDTH 9
/* Two sides stay on one line, however wide. */
#define TWO_SIDES_COLUMNS 5

/* Drops the blanks that line up the spreads and marks, where they end a line. */
static void print_trimmed(struct printer *printer, const struct grid *grid, size_t width)
{
	AUTO_PRINTER struct printer lines = printer_like(printer);

	grid_print(&lines, grid, width);
	for (struct substr rest = substr_of_buf(&lines.buf); rest.len;) {
		struct substr line = substr_cut(&rest, '\n');

		while (substr_ends(line, " "))
			line.len--;
		buf_add(&printer->buf, line.at, line.len);
		print_newline(printer);
	}
}

static void print_part(struct printer *printer, const struct sheet_part *part, size_t width)
{
	AUTO_FREE char *lead = part->lead ? xasprintf("%-*s", LEAD_WIDTH, part->lead) : xstrdup("");

	if (part->detail_of)
		print_clipped(printer, TEXT_BOLD, part->detail_of, PAGE_WIDTH);
	if (part->kind == PART_GRID)
		print_trimmed(printer, &part->grid,
			      part->grid.columns.len > TWO_SIDES_COLUMNS ? width : 0);
	else if (part->kind == PART_NOTES)
		print_all_notes(printer, part->notes);
	else
		print_wrapped(printer, part->is_warning ? TEXT_WARN : TEXT_BOLD, lead, part->text);
}

void print_sheet(struct printer *printer, const struct sheet *sheet)
{
	vec_for_each(part, &sheet->parts) {
		if (part != sheet->parts.at && part->kind != PART_NOTES &&
		    (part->kind == PART_GRID || part->kind != part[-1].kind))
			print_newline(printer);
		print_part(printer, part, sheet->width);
	}
}
