/* The tree, the levels, the threads and the cgroups: a table, with its columns. */
#include "report/documents.h"
#include "report/format/value_text.h"
#include "report/sources/cgroups.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"
#include "report/tables/cpu_load.h"
#include "report/tables/rows/domains.h"
#include "report/tables/table.h"
#include "tui/panes/detail.h"
#include "tui/rows.h"

#define GAP 2

#define TITLE_WIDTH 24
#define CHANGE_WIDTH 7
#define KEPT_COLUMNS 4
#define LEAST_LABEL_END 24
#define LEAST_PREVIEW_LINES 3

struct layout {
	int label_end, bar_width;
	int lines;
	size_t first, end; /* the columns that fit */
};

static void put_title(struct buf *out, const struct table_view *tv, const struct canvas *canvas,
		      size_t index)
{
	out->len = 0;
	if (tv->sorted && index == tv->active)
		buf_puts(out, tv->ascending ? glyph(canvas, "▴", "^") : glyph(canvas, "▾", "v"));
	put_column_title(out, table_view_shown_column(tv, tv->columns.at[index]), canvas->ascii,
			 TITLE_WIDTH);
}

static struct cell_text cell_of(const struct table_view *tv, size_t index, struct value value)
{
	return value_text(table_view_shown_column(tv, tv->columns.at[index])->unit, value,
			  PRECISION_SHORT);
}

/* With two runs a column is both values and the change. */
static int span_of(const struct table_view *tv, size_t index)
{
	const int width = tv->widths.at[index] + GAP;

	return tv->base_view ? 2 * width + CHANGE_WIDTH + 1 : width;
}

/* Gives the values of the rows in view, line after line, and widens the columns to hold them. */
static struct paired_value *measure(struct table_view *tv, const struct canvas *canvas, int lines)
{
	const size_t count = tv->columns.len;
	struct paired_value *values = xcalloc((size_t)lines * count, sizeof(*values));
	AUTO_BUF struct buf title = { 0 };

	vec_extend(&tv->widths, count);
	for (size_t c = 0; c < count; c++) {
		int *width = &tv->widths.at[c];

		put_title(&title, tv, canvas, c);
		*width = MAX(*width,
			     (int)text_width(substr_of_buf(&title)) / (tv->base_view ? 2 : 1));
		for (size_t line = 0; line < (size_t)lines; line++) {
			struct paired_value *paired = &values[line * count + c];

			*paired = table_view_value(tv, table_view_row(tv, tv->scroll.top + line),
						   table_view_shown_column(tv, tv->columns.at[c]));
			*width = MAX(*width, width_of(cell_of(tv, c, paired->value).text));
			*width = MAX(*width, width_of(cell_of(tv, c, paired->base).text));
		}
	}
	return values;
}

/* Shows whole columns only, the active one always among them. */
static void fit_columns(struct table_view *tv, struct layout *layout, int room)
{
	size_t first = MIN(tv->first_column, tv->active), end = tv->active + 1;
	int used = 0;

	for (size_t c = first; c < end; c++)
		used += span_of(tv, c);
	while (used > room && first < tv->active)
		used -= span_of(tv, first++);
	while (end < tv->columns.len && used + span_of(tv, end) <= room)
		used += span_of(tv, end++);
	while (first && used + span_of(tv, first - 1) <= room)
		used += span_of(tv, --first);
	layout->first = tv->first_column = first;
	layout->end = end;
}

static int columns_start(const struct layout *layout)
{
	return layout->label_end + (layout->bar_width ? 2 * (layout->bar_width + 1) : 0);
}

static void draw_heads(struct browser *browser, const struct canvas *canvas, int y,
		       const struct layout *layout)
{

	const struct table_view *tv = browser_table(browser);
	AUTO_BUF struct buf title = { 0 };
	int x = columns_start(layout);

	draw_text(canvas, y, 1, STYLE_TITLE, tv->kind->heading);
	browser_add_click_area(browser, y, 0, layout->label_end, ACT_UNSORT, 0);
	if (layout->bar_width) {
		draw_text(canvas, y, layout->label_end + 1, STYLE_TITLE,
			  cpu_load_is_from_ran(tv->view) || tv->kind->rows->owner & OF_MEMBERS
				  ? "RAN"
				  : "BUSY");
		draw_text(canvas, y, layout->label_end + 2 + layout->bar_width, STYLE_TITLE,
			  "WAIT");
	}
	if (layout->first)
		draw_text(canvas, y, x, STYLE_KEY, "<");
	for (size_t c = layout->first; c < layout->end; x += span_of(tv, c++)) {
		const bool active = tv->sorted && c == tv->active;
		const int width = tv->widths.at[c] + GAP, end = x + span_of(tv, c);

		put_title(&title, tv, canvas, c);
		draw_right(canvas, y, end, active ? STYLE_ACTIVE : STYLE_TITLE, buf_str(&title));
		browser_add_click_area(browser, y, x, end, ACT_PICK_COLUMN, c);
		if (!tv->base_view)
			continue;
		draw_right(canvas, y + 1, x + width, STYLE_DIM, "A");
		draw_right(canvas, y + 1, x + 2 * width,
			   active && !tv->by_change ? STYLE_ACTIVE : STYLE_DIM, "B");
		draw_right(canvas, y + 1, end, active && tv->by_change ? STYLE_ACTIVE : STYLE_DIM,
			   "change");
	}
	if (layout->end < tv->columns.len)
		draw_text(canvas, y, canvas->width - 1, STYLE_KEY, ">");
}

static void draw_cells(const struct table_view *tv, const struct canvas *canvas, int y,
		       const struct layout *layout, const struct paired_value *values)
{
	int x = columns_start(layout);

	for (size_t c = layout->first; c < layout->end; x += span_of(tv, c++)) {
		const struct value value = values[c].value;
		const int width = tv->widths.at[c] + GAP;

		draw_right(canvas, y, x + (tv->base_view ? 2 : 1) * width,
			   value_number(value) > 0 ? STYLE_PLAIN : STYLE_DIM,
			   cell_of(tv, c, value).text);
		if (!tv->base_view)
			continue;
		draw_right(canvas, y, x + width, STYLE_DIM, cell_of(tv, c, values[c].base).text);
		draw_right(canvas, y, x + span_of(tv, c), change_style(values[c].change),
			   paired_change_text(&values[c]).text);
	}
}

/* The answer first: the first finding heads the list, whole if there are `spare` lines for it.
 * Gives its lines. */
static int draw_headline(struct browser *browser, const struct pane *pane,
			 const struct canvas *canvas, int spare)
{
	const struct canvas nowhere = { canvas->window, 0, 0, canvas->width, canvas->ascii };
	int lines = 1;
	AUTO_BUF struct buf text = { 0 };
	const bool of_threads = pane->type->table == &thread_table &&
				run_has_threads(browser->view.account->info) &&
				!account_is_traced(browser->view.account);
	const bool found = browser->findings.len && !of_threads;

	if (of_threads)
		buf_printf(&text, "Sampled%s: threads shorter than an interval are missed.",
			   browser->setup->base ? ", in B only" : "");
	else if (found)
		finding_put_message(&text, &browser->findings.at[0], &browser->view);
	else
		put_run_heading(&text, &browser->view);
	draw_text(canvas, canvas->top, 0, STYLE_WARN, found ? "!" : "");
	if (found && draw_wrapped(&nowhere, 0, 2, STYLE_WARN, buf_str(&text)) <= 1 + spare)
		lines = draw_wrapped(canvas, canvas->top, 2, STYLE_WARN, buf_str(&text));
	else
		draw_fitted(canvas, canvas->top, 1 + found, canvas->width - 3,
			    found ? STYLE_WARN : STYLE_DIM, buf_str(&text));
	for (int i = 0; i < lines; i++)
		browser_add_click_area(browser, canvas->top + i, 0, canvas->width, ACT_PANE,
				       PANE_NOTES);
	return lines;
}

/* A long label is cut before it pushes the first columns off the screen. */
static void limit_label(const struct table_view *tv, struct layout *layout, int width)
{
	int room = width - 1 - (columns_start(layout) - layout->label_end);

	for (size_t c = 0; c < MIN(tv->columns.len, KEPT_COLUMNS); c++)
		room -= span_of(tv, c);
	layout->label_end = MIN(layout->label_end, MAX(room, LEAST_LABEL_END));
}

static const char *why_empty(const struct browser *browser, const struct table_view *tv)
{
	if (tv->filter.len)
		return "Nothing matches the filter. Esc drops it.";
	if (tv->kind == &level_table)
		return "These CPUs have no domains.";
	if (tv->kind == &cgroup_table)
		return cgroups_seen(browser->view.account)
			       ? "No cgroup was in use in this time."
			       : "No cgroups here. 'record' and 'top' read them.";
	return threads_state(browser->view.account)->pool.added
		       ? "No sampled thread ran in this time."
		       : "No threads here. 'record' and 'top' sample them.";
}

static int draw_list(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct table_view *tv = browser_table(browser);
	const int spare =
		canvas->bottom - canvas->top - 2 - (tv->base_view != NULL) - (int)tv->shown.len;
	const int heads = canvas->top + draw_headline(browser, pane, canvas, spare);
	const int first_y = heads + 1 + (tv->base_view != NULL);
	const bool bars = tv->view->account->timed && tv->kind->rows->owner != OF_CGROUP &&
			  tv->kind != &level_table && !tv->base_view;
	AUTO_FREE struct paired_value *values = NULL;
	struct layout layout = { .bar_width = bars ? (canvas->width >= 110 ? 10 : 4) : 0 };

	layout.label_end = rows_label_width(browser, canvas, canvas->bottom - first_y);
	layout.lines = MAX(MIN(canvas->bottom - first_y, (int)(tv->shown.len - tv->scroll.top)), 0);
	values = measure(tv, canvas, layout.lines);
	limit_label(tv, &layout, canvas->width);
	fit_columns(tv, &layout, canvas->width - 1 - columns_start(&layout));
	draw_heads(browser, canvas, heads, &layout);

	for (int i = 0; i < layout.lines; i++) {
		const size_t line = tv->scroll.top + (size_t)i;
		const struct row *row = table_view_row(tv, line);
		const int y = first_y + i;

		rows_draw_label(browser, canvas, y, row, layout.label_end);
		draw_cells(tv, canvas, y, &layout, &values[(size_t)i * tv->columns.len]);
		if (line == tv->scroll.cursor) {
			restyle(canvas, y, 0, layout.label_end + !bars, STYLE_CURSOR);
			restyle(canvas, y, columns_start(&layout) + 1, canvas->width, STYLE_CURSOR);
		}
		if (bars) {
			const struct cpu_load load = cpu_load_of(tv->view, &row->scope);

			draw_bar(canvas, y, layout.label_end + 1, layout.bar_width, STYLE_BUSY,
				 MIN(1, value_number(load.busy_pct) / 100));
			draw_bar(canvas, y, layout.label_end + 2 + layout.bar_width,
				 layout.bar_width, STYLE_QUEUE, value_number(load.waiting));
		}
		browser_add_click_area(browser, y, 0, canvas->width,
				       line == tv->scroll.cursor ? ACT_TOGGLE : ACT_PICK_LINE,
				       line);
	}
	if (!tv->shown.len)
		draw_wrapped(canvas, first_y + 1, 1, STYLE_DIM, why_empty(browser, tv));
	else if (canvas->bottom - first_y - layout.lines > LEAST_PREVIEW_LINES)
		draw_detail_preview(
			browser, &(struct canvas){ canvas->window, first_y + layout.lines + 1,
						   canvas->bottom, canvas->width, canvas->ascii });
	return first_y - canvas->top + MAX((int)tv->shown.len, 3);
}

const struct pane_type tree_pane = {
	.name = "Tree",
	.table = &domain_table,
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_BY_CHANGE, ACT_FOLD, ACT_SEARCH,
		   ACT_COLUMNS, ACT_EARLIER },
};

const struct pane_type levels_pane = {
	.name = "Levels",
	.table = &level_table,
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_BY_CHANGE, ACT_COLUMNS, ACT_RATES,
		   ACT_EARLIER },
};

const struct pane_type threads_pane = {
	.name = "Threads",
	.table = &thread_table,
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_SEARCH, ACT_FILTER, ACT_RATES,
		   ACT_EARLIER },
};

const struct pane_type cgroups_pane = {
	.name = "Cgroups",
	.table = &cgroup_table,
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_FOLD, ACT_SEARCH, ACT_FILTER, ACT_RATES,
		   ACT_EARLIER },
};
