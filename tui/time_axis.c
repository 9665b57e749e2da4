#include "tui/time_axis.h"

#include "report/tables/time_text.h"

struct time_axis time_axis_for(const struct browser *browser, const struct canvas *canvas, int x,
			       int widest_bucket)
{
	const size_t room = (size_t)(canvas->width - x - 1);
	struct time_axis axis = { x, .segments = timeline_segments(browser_timeline(browser)) };

	axis.step = (axis.segments + room - 1) / room;
	axis.buckets = (axis.segments + axis.step - 1) / axis.step;
	/* A live one would narrow as it grows. */
	axis.width = browser_is_live(browser) ? 1 : MIN((int)(room / axis.buckets), widest_bucket);
	return axis;
}

struct window time_axis_window(const struct browser *browser, const struct time_axis *axis,
			       size_t bucket)
{
	const struct analysis *analysis = browser->setup->analysis;

	return timeline_window(&analysis->timeline, &analysis->account, bucket * axis->step,
			       MIN((bucket + 1) * axis->step, axis->segments) - 1);
}

void draw_time_axis(struct browser *browser, const struct canvas *canvas,
		    const struct time_axis *axis)
{
	const struct moment start = moment_of(time_axis_window(browser, axis, 0).from);
	const struct moment end = moment_of(time_axis_window(browser, axis, axis->buckets - 1).to);
	const int right = axis->x + (int)axis->buckets * axis->width;
	AUTO_BUF struct buf text = { 0 };
	size_t first, last;
	int x;

	put_offset(&text, browser->view.account, &start);
	x = draw_text(canvas, canvas->top, axis->x, STYLE_DIM, buf_str(&text));
	text.len = 0;
	put_offset(&text, browser->view.account, &end);
	draw_right(canvas, canvas->top, MAX(right, x + 1 + (int)text.len), STYLE_DIM,
		   buf_str(&text));

	time_range_segments(&browser->range, browser_timeline(browser), &first, &last);
	for (size_t bucket = 0; bucket < axis->buckets; bucket++) {
		const bool picked = browser->range.kind != RANGE_ALL &&
				    bucket >= first / axis->step && bucket <= last / axis->step;

		x = axis->x + (int)bucket * axis->width;
		draw_repeated(canvas, canvas->top + 1, x, axis->width,
			      picked ? STYLE_WARN : STYLE_DIM,
			      picked ? glyph(canvas, "▼", "v") : glyph(canvas, "─", "-"));
		for (int y = canvas->top; y < canvas->bottom; y++)
			browser_add_click_area(browser, y, x, x + axis->width, ACT_PICK_SEGMENT,
					       bucket * axis->step);
	}
}

bool time_axis_act(struct browser *browser, size_t step, enum action action, size_t argument)
{
	step = MAX(step, 1);
	if (action == ACT_LEFT || action == ACT_RIGHT)
		browser_move_range(browser, (action == ACT_LEFT ? -1 : 1) * (long)step);
	else if (action == ACT_PICK_SEGMENT)
		browser_pick_range(browser, argument, argument + step - 1);
	else
		return false;
	return true;
}
