#include "tui/sides.h"

#define LEAST_LABEL 8

static void put_runs(struct buf *out, const struct browser *browser, enum whose_values whose)
{
	const size_t runs_of_a = browser->setup->runs[SIDE_A].len,
		     runs_of_b = browser->setup->runs[SIDE_B].len;

	if (whose == OF_LAST_RUN_OF_B) {
		if (runs_of_b > 1)
			buf_printf(out, ": the last of its %zu runs", runs_of_b);
	} else if (browser->range.kind != RANGE_ALL) {
		buf_printf(out, ": all of A, and a part of B%s",
			   runs_of_b > 1 ? "'s last run" : "");
	} else if (runs_of_a > 1 || runs_of_b > 1) {
		buf_printf(out, ": medians of %zu and %zu runs", runs_of_a, runs_of_b);
		buf_puts(out, browser->setup->comparison->tested ? "" : ", untested");
	}
}

void put_sides(struct buf *out, struct browser *browser, int width)
{
	const enum whose_values whose = browser_pane(browser)->type->whose;
	AUTO_BUF struct buf a = { 0 }, b = { 0 }, runs = { 0 };

	put_runs(&runs, browser, whose);
	text_put_safe(&b, browser->setup->label, browser->setup->ascii);
	if (whose != OF_LAST_RUN_OF_B)
		text_put_safe(&a, browser->setup->base_label, browser->setup->ascii);
	width -= (int)runs.len + width_of(whose == OF_B_AGAINST_A ? "B , against A " : "A , B  ");
	width = MAX(width, 2 * LEAST_LABEL);
	/* Paths differ at their ends. */
	shorten_within(&a, MAX(width / 2, width - width_of(buf_str(&b))), false);
	shorten_within(&b, width - width_of(buf_str(&a)), false);
	if (whose == OF_A_AND_B)
		buf_printf(out, "A %s, B %s", buf_str(&a), buf_str(&b));
	else if (whose == OF_B_AGAINST_A)
		buf_printf(out, "B %s, against A %s", buf_str(&b), buf_str(&a));
	else
		buf_printf(out, "Only B %s", buf_str(&b));
	buf_puts(out, buf_str(&runs));
}

void draw_sides(struct browser *browser, const struct canvas *canvas, int y)
{
	AUTO_BUF struct buf text = { 0 };

	put_sides(&text, browser, canvas->width - 2);
	draw_text(canvas, y, 1, STYLE_BOLD, buf_str(&text));
}
