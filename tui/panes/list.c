/* The tree, the processes, the levels, the threads and the cgroups: a table, with its columns. */
#include "report/sources/cgroups.h"
#include "report/tables/cpu_load.h"
#include "report/tables/rows/domains.h"
#include "report/waiting/waiting.h"
#include "tui/cause_bar.h"
#include "tui/default_columns.h"
#include "tui/headline.h"
#include "tui/panes/detail.h"
#include "tui/rows.h"

#define GAP 2
#define CHANGE_WIDTH 7
#define LEAST_LABEL_END 24
#define LEAST_PREVIEW_LINES 3
/* From this width on, the bars are longer, and the main cause follows its bar in words. */
#define WIDE_SCREEN 110
#define MAIN_CAUSE_WIDTH 15

/* It follows a column's value. */
enum bar { BAR_NONE, BAR_BUSY, BAR_WAITING, BAR_CAUSES };

struct layout {
	const struct table_view *tv;
	int label_end;
	bool is_wide;
	int lines;
	size_t first, end; /* the columns that fit */
};

static bool lists_tasks(const struct table_view *tv)
{
	return tv->kind->rows->get_subject;
}

static enum bar bar_of(const struct table_view *tv, size_t index)
{
	const char *key = tv->columns.at[index]->key;

	if (lists_tasks(tv))
		return streq(key, "wait_ns") ? BAR_CAUSES : BAR_NONE;
	if (tv->kind != &domain_table || tv->base_view || !tv->view->account->timed)
		return BAR_NONE;
	if (streq(key, cpu_load_is_from_ran(tv->view) ? "rq_cpu_time" : "busy_pct"))
		return BAR_BUSY;
	return streq(key, "wait_ns") ? BAR_WAITING : BAR_NONE;
}

static int bar_width(const struct layout *layout, enum bar bar)
{
	static const int widths[][2] = {
		[BAR_BUSY] = { 4, 10 }, [BAR_WAITING] = { 4, 10 }, [BAR_CAUSES] = { 10, 16 }
	};

	return widths[bar][layout->is_wide];
}

static void put_title(struct buf *out, const struct table_view *tv, const struct canvas *canvas,
		      size_t index)
{
	out->len = 0;
	if (tv->sorted && index == tv->active)
		buf_puts(out, tv->ascending ? glyph(canvas, "▴", "^") : glyph(canvas, "▾", "v"));
	put_column_title(out, table_view_shown_column(tv, tv->columns.at[index]), canvas->ascii,
			 (size_t)canvas->width / 2);
}

static struct cell_text cell_of(const struct table_view *tv, size_t index, struct value value)
{
	return value_text(table_view_shown_column(tv, tv->columns.at[index])->unit, value,
			  PRECISION_SHORT);
}

/* With two runs a column is both values and the change. */
static int values_width(const struct table_view *tv, size_t index)
{
	const int width = tv->widths.at[index];

	return GAP + (tv->base_view ? 2 * width + 1 + CHANGE_WIDTH + 1 : width);
}

static int span_of(const struct layout *layout, size_t index)
{
	const enum bar bar = bar_of(layout->tv, index);

	return values_width(layout->tv, index) + (bar ? 1 + bar_width(layout, bar) : 0) +
	       (bar == BAR_CAUSES && layout->is_wide ? MAIN_CAUSE_WIDTH : 0);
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
		used += span_of(layout, c);
	while (used > room && first < tv->active)
		used -= span_of(layout, first++);
	while (end < tv->columns.len && used + span_of(layout, end) <= room)
		used += span_of(layout, end++);
	while (first && used + span_of(layout, first - 1) <= room)
		used += span_of(layout, --first);
	layout->first = tv->first_column = first;
	layout->end = end;
}

/* Where A's value ends; B's ends at the result of the next. */
static int end_of_a(const struct table_view *tv, size_t index, int x)
{
	return x + GAP + tv->widths.at[index];
}

static int end_of_value(const struct table_view *tv, size_t index, int x)
{
	return x + values_width(tv, index) - (tv->base_view ? CHANGE_WIDTH + 1 : 0);
}

static void explain_bar(struct browser *browser, enum bar bar)
{
	static const struct term terms[] = {
		[BAR_BUSY] = { "the first bar",
			       "the share of the time in which the CPUs had work" },
		[BAR_WAITING] = { "the bar after WAITED",
				  "tasks waiting for each CPU. It is full at one, and + is more." },
		[BAR_CAUSES] = { "BEHIND",
				 "each cause's share of WAITED. The bar is faint if that is "
				 "under 1% of the time. Enter shows the holders." },
	};

	if (bar)
		glossary_add(&browser->glossary, terms[bar].name, terms[bar].help);
}

static void draw_heads(struct browser *browser, const struct canvas *canvas, int y,
		       const struct layout *layout)
{
	const struct table_view *tv = layout->tv;
	AUTO_BUF struct buf title = { 0 };
	int x = layout->label_end;

	draw_text(canvas, y, 1, STYLE_TITLE, tv->kind->heading);
	browser_add_click_area(browser, y, 0, layout->label_end, ACT_UNSORT, 0);
	if (layout->first)
		draw_text(canvas, y, x, STYLE_KEY, "<");
	for (size_t c = layout->first; c < layout->end; x += span_of(layout, c++)) {
		const bool active = tv->sorted && c == tv->active;
		const int end = x + values_width(tv, c);

		put_title(&title, tv, canvas, c);
		draw_right(canvas, y, end, active ? STYLE_ACTIVE : STYLE_TITLE, buf_str(&title));
		browser_add_click_area(browser, y, x, x + span_of(layout, c), ACT_PICK_COLUMN, c);
		explain_bar(browser, bar_of(tv, c));
		if (bar_of(tv, c) == BAR_CAUSES)
			draw_text(canvas, y, end + 1, STYLE_TITLE,
				  waiting_basis(tv->view->account) == BASIS_MEASURED ? "BEHIND"
										     : "~BEHIND");
		if (!tv->base_view)
			continue;
		draw_right(canvas, y + 1, end_of_a(tv, c, x), STYLE_DIM, "A");
		draw_right(canvas, y + 1, end_of_value(tv, c, x),
			   active && !tv->by_change ? STYLE_ACTIVE : STYLE_DIM, "B");
		draw_right(canvas, y + 1, end, active && tv->by_change ? STYLE_ACTIVE : STYLE_DIM,
			   "change");
	}
	if (layout->end < tv->columns.len)
		draw_text(canvas, y, canvas->width - 1, STYLE_KEY, ">");
}

static void draw_cells(const struct canvas *canvas, int y, const struct layout *layout,
		       const struct paired_value *values)
{
	const struct table_view *tv = layout->tv;
	int x = layout->label_end;

	for (size_t c = layout->first; c < layout->end; x += span_of(layout, c++)) {
		const struct value value = values[c].value;

		draw_right(canvas, y, end_of_value(tv, c, x),
			   value_number(value) > 0 ? STYLE_PLAIN : STYLE_DIM,
			   cell_of(tv, c, value).text);
		if (!tv->base_view)
			continue;
		draw_right(canvas, y, end_of_a(tv, c, x), STYLE_DIM,
			   cell_of(tv, c, values[c].base).text);
		draw_right(canvas, y, x + values_width(tv, c), change_style(values[c].change),
			   paired_change_text(&values[c]).text);
	}
}

/* They keep their colours under the cursor. Gives a bit for each cause that it drew. */
static uint32_t draw_bars(struct browser *browser, const struct canvas *canvas, int y,
			  const struct layout *layout, const struct row *row)
{
	const struct table_view *tv = layout->tv;
	AUTO_BUF struct buf main_cause = { 0 };
	int x = layout->label_end;
	uint32_t causes = 0;

	for (size_t c = layout->first; c < layout->end; x += span_of(layout, c++)) {
		const enum bar bar = bar_of(tv, c);
		const int bar_x = x + values_width(tv, c) + 1, width = bar_width(layout, bar);

		if (bar)
			restyle(canvas, y, bar_x - 1, x + span_of(layout, c) - bar_x + 2,
				STYLE_PLAIN);
		if (bar == BAR_BUSY)
			draw_bar(canvas, y, bar_x, width, STYLE_BUSY,
				 MIN(1, value_number(cpu_load_of(tv->view, &row->scope).busy_pct) /
						100));
		if (bar == BAR_WAITING)
			draw_bar(canvas, y, bar_x, width, STYLE_QUEUE,
				 value_number(cpu_load_of(tv->view, &row->scope).waiting));
		if (bar != BAR_CAUSES)
			continue;
		causes = draw_cause_bar(browser, canvas, y, bar_x, width, &row->scope);
		if (layout->is_wide)
			put_main_cause(&main_cause, &row->scope);
		draw_text(canvas, y, bar_x + width + 1, STYLE_DIM, buf_str(&main_cause));
	}
	return causes;
}

/* A label has up to half of the screen, but it does not push the leading columns off it. */
static void limit_label(struct layout *layout, int width)
{
	const struct table_view *tv = layout->tv;
	const size_t kept = tv->base_view ? LEADING_COMPARED_COLUMNS : LEADING_COLUMNS;
	int room = width - 1;

	for (size_t c = 0; c < MIN(tv->columns.len, kept); c++)
		room -= span_of(layout, c);
	layout->label_end = MIN(layout->label_end, MAX(room, LEAST_LABEL_END));
}

static const char *why_empty(const struct table_view *tv)
{
	if (tv->filter.len)
		return "Nothing matches the filter. Esc drops it.";
	if (tv->kind == &level_table)
		return "These CPUs have no domains.";
	if (tv->kind == &cgroup_table)
		return "No cgroup was in use in this time.";
	return tv->kind == &thread_table && view_times_workload(tv->view)
		       ? "No thread of the workload ran in this time."
		       : "No sampled thread ran in this time.";
}

/* Gives a bit for each cause in a bar. */
static uint32_t draw_rows(struct browser *browser, const struct canvas *canvas,
			  const struct layout *layout, const struct paired_value *values)
{
	const struct table_view *tv = layout->tv;
	uint32_t causes = 0;

	for (int i = 0; i < layout->lines; i++) {
		const size_t line = tv->scroll.top + (size_t)i;
		const struct row *row = table_view_row(tv, line);
		const bool is_selected = line == tv->scroll.cursor;
		const int y = canvas->top + i;

		rows_draw_label(browser, canvas, y, row, layout->label_end);
		draw_cells(canvas, y, layout, &values[(size_t)i * tv->columns.len]);
		if (is_selected)
			restyle(canvas, y, 0, canvas->width, STYLE_CURSOR);
		causes |= draw_bars(browser, canvas, y, layout, row);
		browser_add_click_area(browser, y, 0, canvas->width,
				       !is_selected    ? ACT_PICK_LINE
				       : row->size > 1 ? ACT_TOGGLE
						       : ACT_ENTER,
				       line);
	}
	return causes;
}

/* What a list of threads or processes lacks. Gives false if that is nothing. */
static bool put_missing(struct buf *out, const struct table_view *tv)
{
	const struct selection selection = view_selection(tv->view);
	const bool is_sampled = !account_is_traced(selection.account);

	if (!tv->kind->make_row)
		return false;
	if (tv->kind == &thread_table && selection_has_workload(&selection) && !selection.all_tasks)
		buf_puts(out, "Only the workload's. ");
	if (is_sampled && threads_were_behind(&selection))
		buf_puts(out, "Samples had no time to read every thread.");
	else if (is_sampled)
		buf_puts(out, "Sampled: threads shorter than an interval are missed.");
	return out->len;
}

static int draw_list(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct table_view *tv = browser_table(browser);
	AUTO_BUF struct buf missing = { 0 };
	const int heads = canvas->top + draw_headline(browser, canvas);
	const int foot_lines = lists_tasks(tv) + put_missing(&missing, tv);
	struct canvas rows = { canvas->window, heads + 1 + (tv->base_view != NULL),
			       canvas->bottom - foot_lines, canvas->width, canvas->ascii };
	struct layout layout = { tv, .is_wide = canvas->width >= WIDE_SCREEN };
	const int height = rows.bottom - rows.top,
		  all_lines = rows.top - canvas->top + MAX((int)tv->shown.len, 3) + foot_lines;
	AUTO_FREE struct paired_value *values = NULL;

	(void)pane;
	layout.label_end = rows_label_width(browser, canvas, height);
	layout.lines = MAX(MIN(height, (int)(tv->shown.len - tv->scroll.top)), 0);
	values = measure(tv, canvas, layout.lines);
	limit_label(&layout, canvas->width);
	fit_columns(tv, &layout, canvas->width - 1 - layout.label_end);
	draw_heads(browser, canvas, heads, &layout);
	draw_cause_key(browser, canvas, rows.bottom, draw_rows(browser, &rows, &layout, values));
	draw_wrapped_within(canvas, rows.bottom + 1, 1, 1, STYLE_DIM, buf_str(&missing));
	rows.top += layout.lines + 1;
	if (!tv->shown.len)
		draw_wrapped(&rows, rows.top, 1, STYLE_DIM, why_empty(tv));
	else if (rows.bottom - rows.top >= LEAST_PREVIEW_LINES)
		draw_detail_preview(browser, &rows);
	return all_lines;
}

static bool has_balancer(const struct view *view)
{
	const struct window whole = account_window(view->account);
	struct scope total = view_total(view);

	total.window = &whole;
	return view->account->levels.len &&
	       (account_is_traced(view->account) ||
		columns_value(view->columns, "attempts", &total).kind != VALUE_ABSENT);
}

static const char *why_no_levels(const struct browser *browser)
{
	return has_balancer(&browser->view) ||
			       (browser->setup->base && has_balancer(&browser->base_view))
		       ? NULL
		       : "This input has no counters of the balancer, and so no levels to show.";
}

static const char *why_no_tasks(const struct browser *browser)
{
	const struct account *account = browser->view.account;

	return threads_state(account)->pool.added ||
			       (browser_is_live(browser) && run_has_threads(account->info))
		       ? NULL
		       : "This input has no tasks. 'record' and 'top' sample them.";
}

static const char *why_no_cgroups(const struct browser *browser)
{
	return cgroups_seen(browser->view.account)
		       ? NULL
		       : "This input has no cgroups. 'record' and 'top' read them.";
}

#define TASK_LIST                                                                                \
	.keys = KEYS_LIST | KEYS_WORKLOAD,                                                       \
	.enter_help = "show its waiting over time, its causes and holders, and its worst waits", \
	.why_absent = why_no_tasks, .draw = draw_list, .act = rows_act,                          \
	.hints = { ACT_ENTER,  ACT_WORKLOAD, ACT_NEXT_PANE, ACT_NEXT_COLUMN,                     \
		   ACT_SEARCH, ACT_FILTER,   ACT_RATES,	    ACT_EARLIER }

const struct pane_type processes_pane = { "Processes", &process_table, TASK_LIST };
const struct pane_type threads_pane = { "Threads", &thread_table, TASK_LIST };

const struct pane_type tree_pane = {
	.name = "Tree",
	.table = &domain_table,
	.whose = OF_A_AND_B,
	.keys = KEYS_LIST | KEYS_FOLD,
	.enter_help = "show who ran there, and all its counters",
	.sideways_help = "fold and go out; unfold and go in",
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_BY_CHANGE, ACT_FOLD, ACT_SEARCH,
		   ACT_COLUMNS, ACT_EARLIER },
};

const struct pane_type levels_pane = {
	.name = "Levels",
	.table = &level_table,
	.whose = OF_A_AND_B,
	.keys = KEYS_LIST,
	.enter_help = "show its settings, and all its counters",
	.why_absent = why_no_levels,
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_BY_CHANGE, ACT_COLUMNS, ACT_RATES,
		   ACT_EARLIER },
};

const struct pane_type cgroups_pane = {
	.name = "Cgroups",
	.table = &cgroup_table,
	.keys = KEYS_LIST | KEYS_FOLD | KEYS_WORKLOAD,
	.enter_help = "show its waiting over time, its causes and holders, and its worst waits",
	.sideways_help = "fold and go out; unfold and go in",
	.why_absent = why_no_cgroups,
	.draw = draw_list,
	.act = rows_act,
	.hints = { ACT_ENTER, ACT_WORKLOAD, ACT_NEXT_PANE, ACT_NEXT_COLUMN, ACT_FOLD, ACT_SEARCH,
		   ACT_RATES, ACT_EARLIER },
};
