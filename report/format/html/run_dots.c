#include "report/format/html/run_dots.h"

#include <math.h>

#include "lib/human.h"
#include "report/format/html/chart.h"
#include "report/format/html/page.h"
#include "report/format/value_text.h"

#define DOTS_GUTTER 18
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
	return range.high > range.low ? (value - range.low) / (range.high - range.low) : 0.5;
}

static void print_lane(const struct chart *chart, const struct side_values *side, size_t index,
		       struct range range)
{
	const double y = LANE_HEIGHT * ((double)index + 0.5),
		     median = x_of(range, value_number(side->median));
	struct printer *printer = chart->printer;

	html_printf(printer, "<g class=\"s%zu\">", side->place % NR_SIDE_COLOURS);
	chart_text(chart, (struct chart_text){ 0, y, human_count(side->place + 1).text, ANCHOR_END,
					       .dx = -7, .dy = 4 });
	chart_line(chart, 0, y, 1, y, "rule", ALWAYS);
	for (size_t run = 0; run < side->len; run++) {
		if (isnan(side->at[run]))
			continue;
		html_printf(printer, "<circle cx=\"%.2f%%\" cy=\"%.1f\" r=\"3.5\"><title>Run %zu: ",
			    100 * x_of(range, side->at[run]), y, run + 1);
		html_text(printer, "",
			  value_text(side->unit, value_real(side->at[run]), PRECISION_USUAL).text,
			  "</title></circle>");
	}
	if (side->median.kind != VALUE_ABSENT)
		chart_line(chart, median, y - 6, median, y + 6, "median", ALWAYS);
	html_printf(printer, "</g>");
}

/* Lower bounds have no place on an axis. */
void print_dots_cell(struct printer *printer, const struct block_item *row)
{
	const struct chart chart = { printer, DOTS_GUTTER, LANE_HEIGHT * (int)row->sides.len };

	if (!row->sides.len) {
		html_printf(printer, "<td></td>");
		return;
	}
	html_printf(printer, "<td class=\"runs dots\">");
	chart_begin(&chart, "Each run");
	for (size_t side = 0; side < row->sides.len; side++)
		if (!row->sides.at[side].median.bound)
			print_lane(&chart, &row->sides.at[side], side, range_of(row));
	chart_end(&chart);
	html_printf(printer, "</td>");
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
