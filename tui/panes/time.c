/* A sparkline for each row of the tree, and the cursor that picks the time for every pane. */
#include <math.h>

#include "report/format/value_text.h"
#include "report/tables/rows/cpus.h"
#include "tui/rows.h"
#include "tui/time_axis.h"

#define VALUE_WIDTH 11
#define WIDEST_SEGMENT 4

struct time_state {
	size_t step; /* segments in a bucket, as last drawn */
};

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const struct time_state *state = pane->state;

	return time_axis_act(browser, state->step, action, argument) ||
	       rows_act(browser, pane, action, argument);
}

/* Rows of one level share a scale, so that they can be compared. */
static size_t scale_of(const struct row *row)
{
	return row->kind->owner == OF_DOMAIN ? row->scope.level
					     : MAX_LEVELS + (row->kind == &cpu_row);
}

static void draw_rows(struct browser *browser, const struct canvas *canvas,
		      const struct time_axis *axis, const struct column *plotted, int lines)
{
	const struct table_view *tv = browser->tree;
	const struct column *column = table_view_active_column(tv);
	AUTO_FREE double *points = xcalloc((size_t)lines * axis->buckets, sizeof(*points));
	double highest[MAX_LEVELS + 2] = { 0 };

	for (size_t i = 0; i < (size_t)lines * axis->buckets; i++) {
		const struct row *row = table_view_row(tv, tv->scroll.top + i / axis->buckets);
		const struct window window = time_axis_window(browser, axis, i % axis->buckets);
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
		const int y = canvas->top + AXIS_LINES + i;

		rows_draw_label(browser, canvas, y, row, axis->x - VALUE_WIDTH - 2);
		draw_right(canvas, y, axis->x - 2, STYLE_PLAIN,
			   value_text(column->unit,
				      table_view_owns(tv, row) ? row_value(row, column)
							       : (struct value){ 0 },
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

static const char *why_absent(const struct browser *browser)
{
	return browser_has_intervals(browser) ? NULL
					      : "This run is one interval. 'record' takes a sample "
						"each second, or each -I.";
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct time_state *state = pane->state;
	struct table_view *tv = browser->tree;
	const struct column *column = tv->columns.at[tv->active];
	struct time_axis axis;
	const int height = canvas->bottom - canvas->top - AXIS_LINES;
	AUTO_BUF struct buf title = { 0 };

	if (why_absent(browser))
		return 0;
	axis = time_axis_for(browser, canvas,
			     rows_label_width(browser, canvas, height) + VALUE_WIDTH + 2,
			     WIDEST_SEGMENT);
	state->step = axis.step;
	glossary_add(&browser->glossary, "the bars",
		     "that column in each interval. The rows of one level share a scale.");
	put_column_title(&title, table_view_active_column(tv), canvas->ascii,
			 (size_t)(axis.x - 10));
	draw_text(canvas, canvas->top + 1, 1, STYLE_TITLE, "DOMAIN");
	draw_right(canvas, canvas->top + 1, axis.x - 2, STYLE_ACTIVE, buf_str(&title));
	draw_time_axis(browser, canvas, &axis);
	/* Buckets differ in length, so an amount is plotted as its rate. */
	draw_rows(browser, canvas, &axis,
		  column->rate && browser->view.account->timed ? column->rate : column,
		  MAX(MIN(height, (int)(tv->shown.len - tv->scroll.top)), 0));
	return AXIS_LINES + (int)tv->shown.len;
}

const struct pane_type time_pane = {
	.name = "Time",
	.state_size = sizeof(struct time_state),
	.keys = KEYS_MOVE | KEYS_FOLD | KEYS_COLUMNS | KEYS_RATES | KEYS_SEARCH | KEYS_FILTER |
		KEYS_TIME,
	.enter_help = "open the row's detail",
	.sideways_help = "pick an interval",
	.why_absent = why_absent,
	.draw = draw,
	.act = act,
	.hints = { ACT_LEFT, ACT_RANGE, ACT_WHOLE, ACT_NEXT_COLUMN, ACT_NEXT_PANE, ACT_FOLD,
		   ACT_ENTER },
};
