#include "report/format/html/run_dots.h"

#include <math.h>

#include "report/format/html/page.h"
#include "report/format/value_text.h"

#define DOTS_X 16
#define DOTS_WIDTH 258
#define LANE_HEIGHT 13
#define NR_SIDE_COLOURS 7
/* Runs that hardly differ must not be spread over the whole width. */
#define LEAST_RANGE 0.1

struct range {
	double low, high;
};

static struct range range_of(const struct block_item *row)
{
	struct range range = { INFINITY, -INFINITY };
	double lacking;

	vec_for_each(side, &row->sides) {
		vec_for_each(run, side) {
			range.low = fmin(range.low, *run);
			range.high = fmax(range.high, *run);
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

static void print_lane(struct printer *printer, const struct side_values *side, size_t index,
		       struct range range)
{
	const double y = LANE_HEIGHT * ((double)index + 0.5),
		     median = x_of(range, value_number(side->median));

	html_printf(printer, "<g class=\"s%zu\"><text y=\"%.1f\">%zu</text>",
		    side->place % NR_SIDE_COLOURS, y + 4, side->place + 1);
	html_printf(printer, "<path d=\"M%d %.1fh%d\" class=\"rule\"/>", DOTS_X, y, DOTS_WIDTH);
	for (size_t run = 0; run < side->len; run++) {
		if (isnan(side->at[run]))
			continue;
		html_printf(printer, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>Run %zu: ",
			    x_of(range, side->at[run]), y, run + 1);
		html_text(printer, "",
			  value_text(side->unit, value_real(side->at[run]), PRECISION_USUAL).text,
			  "</title></circle>");
	}
	if (side->median.kind != VALUE_ABSENT)
		html_printf(printer, "<path d=\"M%.1f %.1fv12\" class=\"median\"/>", median, y - 6);
	html_printf(printer, "</g>");
}

/* Lower bounds have no place on an axis. */
void print_dots_cell(struct printer *printer, const struct block_item *row)
{
	if (!row->sides.len) {
		html_printf(printer, "<td></td>");
		return;
	}
	html_printf(printer,
		    "<td class=\"runs\"><svg class=\"dots\" viewBox=\"0 0 280 %zu\" role=\"img\" "
		    "aria-label=\"Each run\">",
		    LANE_HEIGHT * row->sides.len);
	for (size_t side = 0; side < row->sides.len; side++)
		if (!row->sides.at[side].median.bound)
			print_lane(printer, &row->sides.at[side], side, range_of(row));
	html_printf(printer, "</svg></td>");
}

void print_dots_key(struct printer *printer, const struct strings *sides)
{
	html_printf(printer, "<p class=\"hint\">A dot is a run, and a bar the median. Each row has "
			     "its own axis, which does not start at 0.");
	for (size_t place = 0; sides->len > 1 && place < sides->len; place++) {
		html_printf(printer, " <b class=\"s%zu\">%zu</b>", place % NR_SIDE_COLOURS,
			    place + 1);
		html_text(printer, " is ", sides->at[place], place + 1 < sides->len ? "," : ".");
	}
	html_printf(printer, "</p>\n");
}
