/* A sparkline for each row of the tree, and the cursor that picks the time for every pane. */
#include <math.h>

#include "report/format/value_text.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/time_text.h"
#include "tui/rows.h"

#define VALUE_WIDTH 11
#define WIDEST_SEGMENT 4
#define HEAD_LINES 2

struct time_state {
	size_t step; /* segments in a bucket, as last drawn */
};

/* Each bucket is `step` segments, and `width` cells across. */
struct axis {
	int x, width;
	size_t segments, step, buckets;
};

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const size_t step = MAX(((const struct time_state *)pane->state)->step, 1);

	if (action == ACT_LEFT || action == ACT_RIGHT)
		browser_move_range(browser, (action == ACT_LEFT ? -1 : 1) * (long)step);
	else if (action == ACT_PICK_SEGMENT)
		browser_pick_range(browser, argument, argument + step - 1);
	else
		return rows_act(browser, pane, action, argument);
	return true;
}

static struct window bucket_window(const struct browser *browser, const struct axis *axis,
				   size_t bucket)
{
	const struct analysis *analysis = browser->setup->analysis;

	return timeline_window(&analysis->timeline, &analysis->account, bucket * axis->step,
			       MIN((bucket + 1) * axis->step, axis->segments) - 1);
}

static void draw_axis(struct browser *browser, const struct canvas *canvas, const struct axis *axis)
{
	const struct moment start = moment_of(bucket_window(browser, axis, 0).from);
	const struct moment end = moment_of(bucket_window(browser, axis, axis->buckets - 1).to);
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

/* Rows of one level share a scale, so that they can be compared. */
static size_t scale_of(const struct row *row)
{
	return row->kind->owner == OF_DOMAIN ? row->scope.level
					     : MAX_LEVELS + (row->kind == &cpu_row);
}

static void draw_rows(struct browser *browser, const struct canvas *canvas, const struct axis *axis,
		      const struct column *plotted, int lines)
{
	const struct table_view *tv = browser->tree;
	const struct column *column = table_view_active_column(tv);
	AUTO_FREE double *points = xcalloc((size_t)lines * axis->buckets, sizeof(*points));
	double highest[MAX_LEVELS + 2] = { 0 };

	for (size_t i = 0; i < (size_t)lines * axis->buckets; i++) {
		const struct row *row = table_view_row(tv, tv->scroll.top + i / axis->buckets);
		const struct window window = bucket_window(browser, axis, i % axis->buckets);
		struct scope scope = row->scope;
		struct value value = { 0 };

		scope.window = &window;
		if (table_view_owns(tv, row))
			value = column_value(plotted, &scope);
		points[i] = value.bound ? NAN : value_number(value);
		highest[scale_of(row)] = fmax(highest[scale_of(row)],
					      plotted->unit.kind == UNIT_PERCENT ? 100 : points[i]);
	}
	for (int i = 0; i < lines; i++) {
		const size_t line = tv->scroll.top + (size_t)i;
		const struct row *row = table_view_row(tv, line);
		const int y = canvas->top + HEAD_LINES + i;

		rows_draw_label(browser, canvas, y, row, axis->x - VALUE_WIDTH - 2);
		draw_right(canvas, y, axis->x - 2, STYLE_PLAIN,
			   value_text(column->unit, table_view_value(tv, row, column).value,
				      PRECISION_SHORT)
				   .text);
		if (line == tv->scroll.cursor)
			restyle(canvas, y, 0, axis->x - 1, STYLE_CURSOR);
		browser_add_click_area(browser, y, 0, axis->x, ACT_PICK_LINE, line);
		for (size_t bucket = 0; bucket < axis->buckets; bucket++) {
			const double point = points[(size_t)i * axis->buckets + bucket];
			const double share = point == 0 ? 0 : point / highest[scale_of(row)];

			draw_repeated(canvas, y, axis->x + (int)bucket * axis->width, axis->width,
				      STYLE_SHADE + step_of(share, NR_SHADES),
				      spark_glyph(canvas, share));
		}
	}
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct time_state *state = pane->state;
	struct table_view *tv = browser->tree;
	const struct column *column = tv->columns.at[tv->active];
	struct axis axis = { .segments = timeline_segments(browser_timeline(browser)) };
	const int height = canvas->bottom - canvas->top - HEAD_LINES;
	AUTO_BUF struct buf title = { 0 };
	size_t room;

	if (axis.segments < 2 && !browser->setup->feed)
		return 1 + draw_wrapped(
				   canvas, canvas->top + 1, 1, STYLE_DIM,
				   "This run is a single interval, so it has no timeline. 'record' "
				   "takes a sample each second, or each -I milliseconds.");
	axis.x = rows_label_width(browser, canvas, height) + VALUE_WIDTH + 2;
	room = (size_t)(canvas->width - axis.x - 1);
	state->step = axis.step = (axis.segments + room - 1) / room;
	axis.buckets = (axis.segments + axis.step - 1) / axis.step;
	axis.width = browser->setup->feed ? 1 : (int)MIN(room / axis.buckets, WIDEST_SEGMENT);

	put_column_title(&title, table_view_active_column(tv), canvas->ascii,
			 (size_t)(axis.x - 10));
	draw_text(canvas, canvas->top + 1, 1, STYLE_TITLE, "DOMAIN");
	draw_right(canvas, canvas->top + 1, axis.x - 2, STYLE_ACTIVE, buf_str(&title));
	draw_axis(browser, canvas, &axis);
	/* Buckets differ in length, so an amount is plotted as its rate. */
	draw_rows(browser, canvas, &axis,
		  column->rate && browser->view.account->timed ? column->rate : column,
		  MAX(MIN(height, (int)(tv->shown.len - tv->scroll.top)), 0));
	return HEAD_LINES + (int)tv->shown.len;
}

const struct pane_type time_pane = {
	.name = "Time",
	.state_size = sizeof(struct time_state),
	.draw = draw,
	.act = act,
	.hints = { ACT_LEFT, ACT_RANGE, ACT_WHOLE, ACT_NEXT_COLUMN, ACT_NEXT_PANE, ACT_FOLD,
		   ACT_ENTER },
};
