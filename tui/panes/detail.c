/* One row in full: every counter, what came of its attempts, and how far its wake-ups went. */
#include <math.h>

#include "report/format/value_text.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/level_settings.h"
#include "report/tables/table_columns.h"
#include "tui/panes/detail.h"
#include "tui/rows.h"
#include "tui/tasks_here.h"

#define NAME_END 21
#define HELP_LINES 4
#define LEAST_CHART 22
#define MOST_CHART 50
#define CHANGE_WIDTH 8
#define LEAST_TABLE_LINES 10
#define MOST_TASK_LINES 11

struct detail_state {
	enum idle_type idle_type; /* the selected column */
};

/* A balancer field has a column for each idle type; any other has one. */
struct entry {
	const char *name;
	const struct column *columns[NR_IDLE_TYPES];
};

struct entries {
	struct entry *at;
	size_t len, cap;
};

static void add_by_type(struct entries *entries, const struct columns *columns, const char *name,
			const struct column *busy)
{
	struct entry entry = { name };

	for (size_t type = 0; type < NR_IDLE_TYPES; type++) {
		AUTO_FREE char *key =
			xasprintf("%s%s", idle_type_names[type], strchr(busy->key, '_'));

		entry.columns[type] = columns_builtin(columns, key);
	}
	*vec_add(entries) = entry;
}

/* Gives false unless the column is an outcome or a refusal, for one idle type or for all. */
static bool add_decision(struct entries *entries, const struct view *view,
			 const struct column *column)
{
	const struct expr *first = column->expr;
	size_t index;

	while (first->left)
		first = first->left;
	index = first->counter.index;
	if (first->counter.group != decision_counter(view->account, 0).group ||
	    index >= ATTEMPTS_BY_OTHERS)
		return false;
	if (first == column->expr && index < OUTCOME_AT(TYPE_IDLE, 0))
		add_by_type(entries, view->columns, outcome_names[index - FIRST_OUTCOME], column);
	else if (first == column->expr && index >= FIRST_REFUSAL &&
		 index < REFUSAL_AT(TYPE_IDLE, 0))
		add_by_type(entries, view->columns, refusal_names[index - FIRST_REFUSAL], column);
	return true;
}

/* Over the whole run, so that the list does not change with the time in view. */
static bool has_values(const struct browser *browser, const struct row *row,
		       const struct column *column)
{
	const struct window whole = account_window(row->scope.account);
	struct scope scope = row->scope;

	scope.window = &whole;
	return row->view != &browser->view || column_value(column, &scope).kind != VALUE_ABSENT;
}

static void drop_absent(const struct browser *browser, const struct row *row,
			struct entries *entries)
{
	size_t kept = 0;

	vec_for_each(entry, entries)
		if (has_values(browser, row, entry->columns[0]))
			entries->at[kept++] = *entry;
	entries->len = kept;
}

static void list_entries(const struct browser *browser, const struct row *row,
			 struct entries *entries)
{
	const struct columns *columns = browser->view.columns;
	struct column_list others = { 0 };

	for (enum lb_field field = 0; field < NR_LB_FIELDS; field++) {
		const struct column *busy = columns_get(columns, domain_fields[field].name);

		if (column_exists(busy))
			add_by_type(entries, columns, strstr(domain_fields[field].name, "lb_"),
				    busy);
	}
	for (enum counter_owner owner = OF_DOMAIN;
	     owner >= (row->scope.kind == SCOPE_LEVEL ? OF_DOMAIN : OF_CPU); owner >>= 1)
		vec_for_each(column, &columns->all)
			if ((*column)->kind == COLUMN_COUNTER && (*column)->expr->owners == owner &&
			    column_exists(*column) &&
			    !add_decision(entries, &browser->view, *column) &&
			    (owner == OF_CPU || !(*column)->field ||
			     (*column)->expr->counter.index >= DOMAIN_ALB_COUNT))
				*vec_add(&others) = *column;
	requested_columns(&browser->view,
			  OF_CPU | OF_DOMAIN | (row->scope.kind == SCOPE_MACHINE ? OF_BUS : 0),
			  &others);
	vec_for_each(column, &others)
		*vec_add(entries) = (struct entry){ (*column)->key, { *column } };
	vec_free(&others);
	drop_absent(browser, row, entries);
}

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	struct detail_state *state = pane->state;
	struct scroll *scroll = &pane->scroll;

	if (action == ACT_PICK_LINE)
		scroll->cursor = argument;
	else if (action == ACT_RIGHT)
		state->idle_type = MIN(state->idle_type + 1, TYPE_NEWIDLE);
	else if (action == ACT_LEFT && state->idle_type != TYPE_BUSY)
		state->idle_type--;
	else if (action == ACT_LEFT && browser->pane_stack.len)
		browser_leave(browser);
	else if (browser_distance(browser, action))
		scroll_move(scroll, browser_distance(browser, action),
			    INT32_MAX); /* draw() limits it */
	else
		return false;
	return true;
}

static struct cell_text text_of(const struct table_view *tv, const struct row *row,
				const struct column *column)
{
	column = table_view_shown_column(tv, column);
	return value_text(column->unit, table_view_value(tv, row, column).value, PRECISION_SHORT);
}

static void draw_title(struct browser *browser, const struct canvas *canvas, const struct row *row)
{
	static const struct {
		const char *key;
		bool hides_zero;
	} fields[] = { { "busy_pct" },	    { "wait_ns" },	     { "wait_per_slice_ns" },
		       { "irq_pct", true }, { "softirq_pct", true }, { "steal_pct", true } };
	const struct table_view *tv = browser_table(browser);
	const struct topology *topology = run_topology(row->scope.account->info);
	AUTO_BUF struct buf text = { 0 };
	int x;

	buf_puts(&text, tv->base_view ? "B: " : "");
	table_view_put_label(&text, tv, row, canvas->ascii);
	if (row->kind == &cpu_row && row_cpu(row)->state != CPU_BALANCED) {
		buf_puts(&text, ", ");
		put_cpu_state(&text, row_cpu(row));
	} else if (row->scope.level == ALL_LEVELS && row->kind->rank != RANK_OUTSIDE) {
		buf_puts(&text, ", all levels");
	}
	if (row->kind == &cpu_row && topology_core_kind(topology, row->scope.cpus[0]) &&
	    topology_capacity(topology, row->scope.cpus[0]))
		buf_printf(&text, ", capacity %u", topology_capacity(topology, row->scope.cpus[0]));
	x = draw_fitted(canvas, canvas->top, 1, canvas->width - 2, STYLE_BOLD, buf_str(&text));
	array_for_each(field, fields) {
		const struct column *column =
			table_view_shown_column(tv, columns_get(browser->view.columns, field->key));
		const struct cell_text value = text_of(tv, row, column);

		if (streq(value.text, "-") || (field->hides_zero && streq(value.text, "0%")) ||
		    x + 4 + width_of(column->title) + width_of(value.text) > canvas->width)
			continue;
		x = draw_text(canvas, canvas->top, x + 3, STYLE_DIM, column->title);
		x = draw_text(canvas, canvas->top, x + 1, STYLE_PLAIN, value.text);
	}
}

/* Gives the column after the table. */
static int draw_table(struct browser *browser, struct pane *pane, const struct canvas *canvas,
		      const struct row *row, const struct entries *entries)
{
	const struct table_view *tv = browser_table(browser);
	const struct detail_state *state = pane->state;
	struct scroll *scroll = &pane->scroll;
	const int change_width = tv->base_view ? CHANGE_WIDTH : 0;
	int width = width_of("newidle");
	size_t cursor;

	scroll_follow(scroll, entries->len, (size_t)MAX(canvas->bottom - canvas->top - 1, 1));
	cursor = pane->type ? scroll->cursor : SIZE_MAX; /* a preview has none */
	vec_for_each(entry, entries)
		for (size_t type = 0; type < NR_IDLE_TYPES && entry->columns[1]; type++)
			width = MAX(width, width_of(text_of(tv, row, entry->columns[type]).text));
	width += 2 + change_width;
	draw_text(canvas, canvas->top, 1, STYLE_TITLE,
		  tv->base_view ? "B, and its change"
		  : tv->rates	? "FIELD, per second"
				: "FIELD");
	for (int type = 0; type < NR_IDLE_TYPES && entries->at[0].columns[1]; type++)
		draw_right(canvas, canvas->top, NAME_END + (type + 1) * width - change_width,
			   STYLE_TITLE, idle_type_names[type]);

	for (size_t line = scroll->top; line < entries->len; line++) {
		const struct entry *entry = &entries->at[line];
		const int y = canvas->top + 1 + (int)(line - scroll->top);
		const bool is_block = entry->columns[1];

		/* Dots lead to a lone value, so that it is not read as the last idle type's. */
		if (!is_block)
			draw_repeated(canvas, y, width_of(entry->name) + 2,
				      NAME_END + 2 * width - width_of(entry->name) - 2, STYLE_DIM,
				      glyph(canvas, "·", "."));
		draw_fitted(canvas, y, 1, NAME_END - 1 + (is_block ? 0 : width),
			    line == cursor ? STYLE_ACTIVE : STYLE_PLAIN, entry->name);
		for (int type = 0; type < NR_IDLE_TYPES && entry->columns[type]; type++) {
			const struct column *column =
				table_view_shown_column(tv, entry->columns[type]);
			const struct paired_value paired = table_view_value(tv, row, column);
			const struct value value = paired.value;
			const int end = NAME_END + (is_block ? type + 1 : NR_IDLE_TYPES) * width;

			draw_right(canvas, y, end - change_width,
				   value_number(value) > 0 ? STYLE_PLAIN : STYLE_DIM,
				   value_text(column->unit, value, PRECISION_SHORT).text);
			if (tv->base_view)
				draw_right(canvas, y, end, change_style(paired.change),
					   paired_change_text(&paired).text);
			if (line == cursor && (!is_block || type == (int)state->idle_type))
				restyle(canvas, y, end - width + 1, width - 1, STYLE_CURSOR);
		}
		if (y < canvas->bottom)
			browser_add_click_area(browser, y, 0, NAME_END + NR_IDLE_TYPES * width,
					       ACT_PICK_LINE, line);
	}
	return NAME_END + NR_IDLE_TYPES * width;
}

static const struct outcome_look {
	const char *key, *name, *unicode, *ascii;
	enum style style;
} outcomes[] = {
	{ "moved", "moved", "█", "#", STYLE_BUSY },
	{ "lb_failed", "failed", "▓", "x", STYLE_QUEUE },
	{ "lb_balanced", "balanced", "░", ".", STYLE_DIM },
};

static void draw_stack(const struct browser *browser, const struct canvas *canvas, int y, int x,
		       const struct scope *scope, const char *type)
{
	const int width = canvas->width - x - 1;
	double parts[ARRAY_SIZE(outcomes)], whole = 0;
	int left = width;

	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
		AUTO_FREE char *key = xasprintf("%s_%s", type, outcomes[i].key);

		whole += parts[i] = value_number(columns_value(browser->view.columns, key, scope));
	}
	if (!(whole > 0)) {
		draw_text(canvas, y, x, STYLE_DIM, isnan(whole) ? "-" : "no attempts");
		return;
	}
	/* Any part above zero gets at least a cell. The last takes what rounding leaves. */
	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
		const int cells = i + 1 == ARRAY_SIZE(outcomes)
					  ? left
					  : MIN(step_of(parts[i] / whole, width + 1), left);

		x = draw_repeated(canvas, y, x, cells, outcomes[i].style,
				  glyph(canvas, outcomes[i].unicode, outcomes[i].ascii));
		left -= cells;
	}
}

static int draw_outcomes(const struct browser *browser, const struct canvas *canvas, int y, int x,
			 const struct scope *scope)
{
	int key_x = x;

	draw_text(canvas, y++, x, STYLE_TITLE,
		  browser->setup->base ? "OUTCOMES, B's last run" : "OUTCOMES");
	for (size_t type = 0; type < NR_IDLE_TYPES; type++, y++) {
		draw_text(canvas, y, x, STYLE_PLAIN, idle_type_names[type]);
		draw_stack(browser, canvas, y, x + width_of("newidle "), scope,
			   idle_type_names[type]);
	}
	array_for_each(outcome, outcomes) {
		if (key_x + 2 + width_of(outcome->name) >= canvas->width) {
			key_x = x;
			y++;
		}
		key_x = draw_text(canvas, y, key_x, outcome->style,
				  glyph(canvas, outcome->unicode, outcome->ascii));
		key_x = draw_text(canvas, y, key_x + 1, STYLE_DIM, outcome->name) + 1;
	}
	return y + 2;
}

static void draw_distance(const struct browser *browser, const struct canvas *canvas, int y, int x,
			  const char *name, const char *key, const struct scope *scope)
{
	const struct column *column = columns_get(browser->view.columns, key);
	const struct value share = column_value(column, scope);
	const int bar_x = x + width_of("same CPU 100% ");

	draw_fitted(canvas, y, x, width_of("same CPU"), STYLE_PLAIN, name);
	draw_right(canvas, y, bar_x - 1, STYLE_PLAIN,
		   value_text(column->unit, share, PRECISION_SHORT).text);
	draw_bar(canvas, y, bar_x, canvas->width - bar_x - 1, STYLE_DOWN,
		 value_number(share) / 100);
}

static void draw_wakeups(const struct browser *browser, const struct canvas *canvas, int y, int x,
			 const struct scope *of_row)
{
	const struct levels *levels = &browser->view.account->levels;
	const struct scope own = scope_narrow(of_row, of_row->cpus, of_row->nr_cpus);
	struct scope scope = scope_at_level(&own, ALL_LEVELS);
	const bool whole = scope_complete(&scope, OF_DOMAIN);
	AUTO_BUF struct buf name = { 0 };

	draw_text(canvas, y++, x, STYLE_TITLE,
		  browser->setup->base ? "WAKE-UPS, B's last run" : "WAKE-UP DISTANCE");
	draw_distance(browser, canvas, y++, x, "same CPU", "local_wakeups_pct", &scope);
	for (uint32_t i = 0; i < levels->len; i++) {
		scope.level = levels->order[i];
		name.len = 0;
		level_put_name(&name, &levels->at[scope.level]);
		draw_distance(browser, canvas, y++, x, buf_str(&name), "remote_wakeups_pct",
			      &scope);
	}
	scope.level = ALL_LEVELS;
	if (whole)
		draw_distance(browser, canvas, y, x, "outside", "outside_wakeups_pct", &scope);
}

static void draw_charts(struct browser *browser, struct canvas canvas, int x, const struct row *row)
{
	const struct columns *columns = browser->view.columns;
	int y = canvas.top;

	if (canvas.width - x < LEAST_CHART || !table_view_owns(browser_table(browser), row))
		return;
	canvas.width = MIN(canvas.width, x + MOST_CHART);
	if (has_values(browser, row, columns_builtin(columns, "attempts"))) {
		y = draw_outcomes(browser, &canvas, y, x, &row->scope);
		glossary_add(&browser->glossary, "OUTCOMES",
			     "what came of the balancer's attempts, made while the CPU was busy, "
			     "idle, or about to go idle");
	}
	if (has_values(browser, row, columns_builtin(columns, "local_wakeups_pct"))) {
		draw_wakeups(browser, &canvas, y, x, &row->scope);
		glossary_add(&browser->glossary, "WAKE-UP DISTANCE",
			     "the share of these CPUs' wake-ups that went as far as each level");
	}
}

/* Gives the lines that it took, which are none if more than `most` are needed. */
static int draw_settings(const struct browser *browser, const struct canvas *canvas,
			 const struct scope *scope, int most)
{
	const struct canvas nowhere = canvas_nowhere(canvas);
	AUTO_TABLE struct table settings = { 0 };
	AUTO_BUF struct buf text = { 0 };

	table_build(&settings, &level_settings_table, &browser->view);
	vec_for_each(row, &settings.rows) {
		if (!settings_apply_to(row, scope))
			continue;
		buf_puts(&text, text.len ? " " : "");
		put_flags(&text, row);
		buf_puts(&text, "; ");
		put_tunables(&text, row);
		buf_putc(&text, '.');
	}
	if (!text.len || draw_wrapped(&nowhere, 0, 1, STYLE_DIM, buf_str(&text)) > most)
		return 0;
	return draw_wrapped(canvas, canvas->top, 1, STYLE_DIM, buf_str(&text));
}

/* Draws the title, the domain's settings and the row's threads, and moves the canvas's top below
 * them. */
static void draw_head(struct browser *browser, struct canvas *canvas, const struct row *row,
		      int task_lines)
{
	int lines = 0;

	draw_title(browser, canvas, row);
	canvas->top++;
	if (table_view_owns(browser_table(browser), row))
		lines = draw_settings(browser, canvas, &row->scope, task_lines);
	canvas->top += lines;
	task_lines -= lines;
	lines = 0;
	if (row->scope.kind != SCOPE_LEVEL && table_view_owns(browser_table(browser), row))
		lines = draw_tasks_here(browser, canvas, &row->scope, task_lines);
	canvas->top += lines ? lines + 1 : 0;
}

/* A thread, process or cgroup has its counters in its row, so this is the rest. */
static void draw_task_preview(const struct canvas *canvas, const struct row *row)
{
	AUTO_BUF struct buf label = { 0 };
	struct subject subject;

	if (row->kind->get_subject(row, &subject) && subject.cgroup)
		buf_puts(&label, subject.cgroup);
	else
		row_put_long_label(&label, row, LIST_WIDTH, canvas->ascii);
	draw_identity(canvas, canvas->top,
		      2 + draw_name(canvas, canvas->top, 1, canvas->width - 2, STYLE_BOLD,
				    buf_str(&label)),
		      row);
}

void draw_detail_preview(struct browser *browser, const struct canvas *canvas)
{
	const struct row *row = table_view_current(browser_table(browser));
	const int lines = canvas->bottom - canvas->top - 1;
	const size_t click_areas = browser->click_areas.len;
	struct detail_state state = { 0 };
	struct canvas rest = *canvas;
	struct entries entries = { 0 };

	if (row->kind->get_subject) {
		draw_task_preview(canvas, row);
		return;
	}
	draw_head(browser, &rest, row,
		  lines > MOST_TASK_LINES + LEAST_TABLE_LINES ? MOST_TASK_LINES : lines);
	if (rest.bottom - rest.top < LEAST_TABLE_LINES ||
	    schedstat_state(row->scope.account)->absent)
		return;
	list_entries(browser, row, &entries);
	if (entries.len)
		draw_charts(browser, rest,
			    draw_table(browser, &(struct pane){ .state = &state }, &rest, row,
				       &entries) +
				    3,
			    row);
	browser->click_areas.len = click_areas;
	vec_free(&entries);
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	const struct detail_state *state = pane->state;
	const struct row *row = table_view_current(browser_table(browser));
	struct canvas middle = { canvas->window, canvas->top, canvas->bottom - HELP_LINES,
				 canvas->width, canvas->ascii };
	struct entries entries = { 0 };
	const struct entry *entry;
	const struct column *column;
	AUTO_FREE char *help = NULL;
	int lines;

	if (!row)
		return draw_wrapped(canvas, canvas->top + 1, 1, STYLE_DIM, "No row is selected.") +
		       1;
	list_entries(browser, row, &entries);
	draw_head(browser, &middle, row,
		  canvas->bottom
			  ? MIN(middle.bottom - middle.top - LEAST_TABLE_LINES - 2, MOST_TASK_LINES)
			  : MOST_TASK_LINES);
	if (!entries.len) {
		vec_free(&entries);
		return middle.top - canvas->top;
	}
	draw_charts(browser, middle, draw_table(browser, pane, &middle, row, &entries) + 3, row);
	entry = &entries.at[pane->scroll.cursor];
	column = entry->columns[entry->columns[1] ? state->idle_type : 0];
	help = xasprintf("%s: %s", column->key, column->help);
	draw_wrapped(canvas, middle.bottom + 1, 1, STYLE_PLAIN, help);
	restyle(canvas, middle.bottom + 1, 1, width_of(column->key), STYLE_BOLD);
	lines = middle.top - canvas->top + 1 + (int)entries.len + HELP_LINES;
	vec_free(&entries);
	return lines;
}

const struct pane_type detail_pane = {
	.name = "Detail",
	.state_size = sizeof(struct detail_state),
	.whose = OF_B_AGAINST_A,
	.keys = KEYS_MOVE | KEYS_RATES | KEYS_SEARCH | KEYS_TIME,
	.sideways_help = "pick an idle type",
	.draw = draw,
	.act = act,
	.hints = { ACT_LEFT, ACT_NEXT_PANE, ACT_RATES, ACT_EARLIER, ACT_SEARCH },
};
