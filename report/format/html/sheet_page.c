#include "report/format/html/sheet_page.h"

#include <math.h>

#include "report/format/html/page.h"
#include "report/format/value_text.h"

#define DOTS_X 16
#define DOTS_WIDTH 258
#define LANE_HEIGHT 11
#define NR_SIDE_COLOURS 7
#define SIDES_IN_TITLE 3
/* Runs that hardly differ must not be spread over the whole width. */
#define LEAST_RANGE 0.1

struct range {
	double low, high;
};

static struct range range_of(const struct sheet_row *at)
{
	struct range range = { INFINITY, -INFINITY };
	double lacking;

	for (size_t side = 0; side < at->comparison->sides.len; side++) {
		for (size_t run = 0; run < at->comparison->sides.at[side].runs.len; run++) {
			range.low = fmin(range.low, at->row->results[side].by_run[run]);
			range.high = fmax(range.high, at->row->results[side].by_run[run]);
		}
	}
	lacking = fmax(LEAST_RANGE * fabs(range.high) - (range.high - range.low), 0);
	return (struct range){ range.low - lacking / 2, range.high + lacking / 2 };
}

static double x_of(struct range range, double value)
{
	return DOTS_X + DOTS_WIDTH * (range.high > range.low
					      ? (value - range.low) / (range.high - range.low)
					      : 0.5);
}

static void print_lane(struct printer *printer, const struct sheet_row *at, size_t index,
		       struct range range)
{
	const struct compared_side *side = &at->comparison->sides.at[index];
	const struct side_result *result = &at->row->results[index];
	const double y = LANE_HEIGHT * ((double)index + 0.5),
		     median = x_of(range, value_number(result->median));

	html_printf(printer, "<g class=\"s%zu\"><text y=\"%.1f\">%zu</text>",
		    side->place % NR_SIDE_COLOURS, y + 3, side->place + 1);
	chart_line(printer, DOTS_X, y, DOTS_X + DOTS_WIDTH, y, "rule");
	for (size_t run = 0; run < side->runs.len; run++) {
		if (isnan(result->by_run[run]))
			continue;
		html_printf(printer, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>Run %zu: ",
			    x_of(range, result->by_run[run]), y, run + 1);
		html_text(printer, "",
			  value_text(at->row->field.unit, value_real(result->by_run[run]),
				     PRECISION_USUAL)
				  .text,
			  "</title></circle>");
	}
	if (result->median.kind != VALUE_ABSENT)
		chart_line(printer, median, y - 5, median, y + 5, "median");
	html_printf(printer, "</g>");
}

/* Lower bounds have no place on an axis. */
static void print_dots(struct printer *printer, const struct sheet_row *at)
{
	const size_t height = LANE_HEIGHT * at->comparison->sides.len;
	const struct range range = range_of(at);

	html_printf(
		printer,
		"<svg class=\"dots\" viewBox=\"0 0 280 %zu\" role=\"img\" aria-label=\"Each run\">",
		height);
	for (size_t side = 0; side < at->comparison->sides.len; side++)
		if (!at->row->results[side].median.bound)
			print_lane(printer, at, side, range);
	html_printf(printer, "</svg>");
}

static void print_grid(struct printer *printer, const struct sheet_part *part)
{
	html_printf(printer, "<section>\n");
	if (part->detail_of)
		html_text(printer, "<details><summary>", part->detail_of, "</summary>\n");
	html_printf(printer, "<div class=\"scroll whole\"><table>\n<thead><tr>");
	html_cells(printer, &part->grid, 0, true);
	html_printf(printer, "<th class=\"left\">EACH RUN</th></tr></thead>\n<tbody>\n");
	for (size_t row = 1; row < part->rows.len; row++) {
		html_printf(printer, "<tr>");
		html_cells(printer, &part->grid, row, false);
		html_printf(printer, "<td>");
		if (part->rows.at[row].row)
			print_dots(printer, &part->rows.at[row]);
		print_bytes(printer, substr_of("</td></tr>\n"));
	}
	html_printf(printer, "</tbody></table></div>\n%s", part->detail_of ? "</details>\n" : "");
	section_end(printer);
}

static void print_key(struct printer *printer, const struct sheet *sheet)
{
	html_printf(printer, "<p class=\"hint\">A dot is a run, and a bar the median. Each row has "
			     "its own axis, which does not start at 0.");
	for (size_t place = 0; sheet->sides.len > 1 && place < sheet->sides.len; place++) {
		html_printf(printer, " <b class=\"s%zu\">%zu</b>", place % NR_SIDE_COLOURS,
			    place + 1);
		html_text(printer, " is ", sheet->sides.at[place],
			  place + 1 < sheet->sides.len ? "," : ".");
	}
	html_printf(printer, "</p>\n");
}

void print_sheet_page(struct printer *printer, const struct sheet *sheet, const char *kind)
{
	AUTO_BUF struct buf title = { 0 };
	bool has_key = false;

	for (size_t i = 0; i < MIN(sheet->sides.len, SIDES_IN_TITLE); i++)
		buf_printf(&title, "%s%s", i ? " vs " : "", sheet->sides.at[i]);
	if (sheet->sides.len > SIDES_IN_TITLE)
		buf_printf(&title, ", and %zu more", sheet->sides.len - SIDES_IN_TITLE);
	page_begin(printer, kind, title.len ? buf_str(&title) : "Repeated runs", NULL);
	vec_for_each(part, &sheet->parts) {
		if (part->kind == PART_GRID) {
			print_grid(printer, part);
			if (!has_key && (part[1].kind != PART_GRID || part[1].detail_of))
				print_key(printer, sheet);
			has_key |= part[1].kind != PART_GRID || part[1].detail_of;
		} else if (part->kind == PART_NOTES) {
			print_notes_section(printer, part->notes);
		} else if (part->kind == PART_FACT) {
			html_text(printer,
				  part->is_warning ? "<p class=\"fact\"><b class=\"warn\">"
						   : "<p class=\"fact\"><b>",
				  part->lead, "</b> ");
			html_text(printer, "", part->text, "</p>\n");
		} else if (part->kind == PART_SUMMARY) {
			html_text(printer, "<div class=\"finding calm\"><p class=\"lead\">",
				  part->text, "</p></div>\n");
		} else {
			html_text(printer, "<p class=\"hint\">", part->text, "</p>\n");
		}
	}
	page_end(printer);
}
