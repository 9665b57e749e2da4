/* One process, thread or cgroup: when it waited, behind whom, and how long each time. */
#include "report/format/block_grid.h"
#include "report/tables/rows/causes.h"
#include "report/tables/rows/waits.h"
#include "report/waiting/breakdown.h"
#include "tui/cause_bar.h"
#include "tui/default_columns.h"
#include "tui/panes/subject_chart.h"
#include "tui/rows.h"
#include "tui/time_axis.h"
#include "tui/wait_histogram.h"
#include "tui/workload.h"

#define HEAD_LINES 2
#define CAUSE_X 3
#define LEAST_NAME 11
#define LEAST_HISTOGRAM_WIDTH 27
#define MOST_HISTOGRAM_WIDTH 70
#define LEAST_HISTOGRAM_LINES 6
#define MOST_HISTOGRAM_LINES 16
#define LEAST_LIST_LINES 4
/* The bars take this part of the height. */
#define CHART_PARTS 9
#define MOST_CHART_HEIGHT 8
#define LEAST_HEIGHT_FOR_CHART 16

/* Of a row of the table of causes. */
enum { CELL_LABEL, CELL_WAITED, CELL_SHARE, CELL_POLICY, CELL_CGROUP };

/* The report's own tables, of the subject alone. Its cursor runs over the causes and the waits. */
struct subject_state {
	struct subject subject;
	struct view view;
	struct table own, causes, waits;
	const struct row *row; /* of `own`; NULL if it did nothing in the time in view */
	struct subject_chart chart;
	bool is_built;
	uint64_t changes;		/* the browser's, when it was */
	size_t first_cause, first_wait; /* scrolled to */
};

static const struct {
	const char *name;
	const struct table_kind *table;
} kinds[] = {
	[SUBJECT_THREAD] = { "Thread", &thread_table },
	[SUBJECT_PROCESS] = { "Process", &process_table },
	[SUBJECT_CGROUP] = { "Cgroup", &cgroup_table },
};

static void free_tables(struct subject_state *state)
{
	table_free(&state->own);
	table_free(&state->causes);
	table_free(&state->waits);
	state->row = NULL;
}

static void release(struct pane *pane)
{
	struct subject_state *state = pane->state;

	free_tables(state);
	vec_free(&state->chart.points);
	state->chart = (struct subject_chart){ 0 };
	state->is_built = false;
}

/* A cgroup's values depend on those around it, so it is found in the whole table. */
static void find_own_row(struct subject_state *state, const struct browser *browser)
{
	const char *path = state->subject.cgroup;

	table_build(&state->own, kinds[state->subject.kind].table,
		    path ? &browser->view : &state->view);
	table_make_rows(&state->own);
	vec_for_each(row, &state->own.rows) {
		struct subject other;

		if (row->kind->get_subject(row, &other) && (!path || streq(other.cgroup, path)))
			state->row = row;
	}
}

static struct subject_state *state_of(struct browser *browser, struct pane *pane)
{
	struct subject_state *state = pane->state;

	if (state->is_built && state->changes == browser->changes)
		return state;
	free_tables(state);
	if (!state->is_built || browser_is_live(browser)) {
		state->subject = vec_last(&browser->subjects)->subject;
		threads_delimit_subject(browser->view.account, &state->subject);
	}
	state->view = browser->view; /* which keeps what both point to */
	state->view.subject = &state->subject;
	find_own_row(state, browser);
	state->subject.is_bound =
		state->row &&
		columns_value(state->view.columns, "wait_ns", &state->row->scope).bound;
	table_build(&state->causes, &cause_table, &state->view);
	table_build(&state->waits, &wait_table, &state->view);
	subject_chart_update(&state->chart, browser, &state->view);
	state->is_built = true;
	state->changes = browser->changes;
	return state;
}

static void open_selected(struct browser *browser, const struct subject_state *state, size_t cursor)
{
	const size_t causes = state->causes.rows.len;
	AUTO_CPUSET struct cpuset cpu = { 0 };

	if (cursor < causes && !browser_enter_subject(browser, &state->causes.rows.at[cursor])) {
		browser_say(browser, "That is not one process or cgroup.");
	} else if (cursor >= causes && cursor - causes < state->waits.rows.len) {
		cpuset_add(&cpu, row_wait(&state->waits.rows.at[cursor - causes])->cpu);
		browser_go_to(browser, &cpu);
	}
}

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const struct subject_state *state = state_of(browser, pane);

	if (action == ACT_ENTER)
		open_selected(browser, state, pane->scroll.cursor);
	else if (action == ACT_PICK_LINE)
		pane->scroll.cursor = argument;
	else if (browser_distance(browser, action))
		scroll_move(&pane->scroll, browser_distance(browser, action),
			    state->causes.rows.len + state->waits.rows.len);
	else
		return time_axis_act(browser, state->chart.step, action, argument);
	return true;
}

static void draw_head(struct browser *browser, const struct subject_state *state,
		      const struct canvas *canvas)
{
	const struct subject *subject = &state->subject;
	struct column_list columns = { 0 };
	AUTO_BUF struct buf label = { 0 };
	int x = draw_text(canvas, canvas->top, 1, STYLE_TITLE, kinds[subject->kind].name);

	/* As a holder, it may have had an earlier name. */
	if (state->row && !subject->cgroup)
		row_put_long_label(&label, state->row, LIST_WIDTH, canvas->ascii);
	else
		buf_puts(&label,
			 subject->cgroup ? subject->cgroup : vec_last(&browser->subjects)->label);
	x = draw_name(canvas, canvas->top, x + 1, canvas->width - x - 2, STYLE_BOLD,
		      buf_str(&label));
	if (!state->row) {
		draw_text(canvas, canvas->top + 1, 1, STYLE_DIM,
			  "It was not seen to run or wait in this time.");
		return;
	}
	draw_workload_mark(browser, canvas, canvas->top, state->row);
	draw_identity(canvas, canvas->top, x + 2, state->row);
	list_usual_columns(state->own.kind, &browser->view, &columns);
	x = 1;
	vec_for_each(amount, &columns) {
		const struct column *column = table_view_shown_column(browser->tree, *amount);
		const struct value value = row_value(state->row, column);

		if (value.kind != VALUE_ABSENT)
			x = draw_pair(canvas, canvas->top + 1, x, column->title,
				      value_text(column->unit, value, PRECISION_SHORT).text);
	}
	vec_free(&columns);
}

/* Scrolls one of the two lists, whose rows are `first` and on of all that the cursor runs over. */
static void follow_cursor(size_t *top, size_t cursor, size_t first, size_t len, int lines)
{
	struct scroll scroll = { cursor >= first && cursor < first + len ? cursor - first : *top,
				 *top };

	scroll_follow(&scroll, len, (size_t)MAX(lines, 1));
	*top = scroll.top;
}

static void mark_line(struct browser *browser, const struct pane *pane, const struct canvas *canvas,
		      int y, int x, size_t index)
{
	const bool is_selected = index == pane->scroll.cursor;

	if (is_selected)
		restyle(canvas, y, x, canvas->width - x, STYLE_CURSOR);
	browser_add_click_area(browser, y, 0, canvas->width,
			       is_selected ? ACT_ENTER : ACT_PICK_LINE, index);
}

static bool has_cells(const struct grid *grid, size_t column)
{
	for (size_t row = 1; row < grid->row_ends.len; row++)
		if (grid_cell_text(grid, grid_cell(grid, row, column)).len)
			return true;
	return false;
}

/* The policy says least of a holder, so it is the first to go. */
static bool shows_column(const struct grid *grid, size_t column, int room)
{
	return has_cells(grid, column) && (column != CELL_POLICY || (int)grid_width(grid) <= room);
}

static void draw_cause_cells(const struct canvas *canvas, int y, const struct grid *grid,
			     size_t row)
{
	const enum style style = row ? STYLE_PLAIN : STYLE_TITLE;
	int x = CAUSE_X;

	for (size_t i = 0; i < grid->columns.len; i++) {
		AUTO_FREE char *text = substr_dup(grid_cell_text(grid, grid_cell(grid, row, i)));
		const int width = (int)grid->columns.at[i].width;

		if (!shows_column(grid, i, canvas->width - CAUSE_X))
			continue;
		if (i == CELL_WAITED || i == CELL_SHARE)
			draw_right(canvas, y, x + width, style, text);
		else if (canvas->width - x >= MIN(width, LEAST_NAME))
			draw_name(canvas, y, x, canvas->width - x, style, text);
		x += width + GRID_GAP;
	}
}

/* Gives false if it had to cut a name. */
static bool draw_causes(struct browser *browser, struct pane *pane, const struct canvas *canvas,
			int y, int lines)
{
	const size_t label_width =
		(size_t)(canvas->width - CAUSE_X - width_of("  >=100.0 ms  <0.1%"));
	const struct limits limits = { LIST_WIDTH, label_width, LIST_WIDTH, PRECISION_SHORT };
	struct subject_state *state = pane->state;
	const struct column *waited = table_view_shown_column(
		browser->tree, columns_builtin(state->view.columns, "wait_ns"));
	const struct column_list columns = { &waited, 1 };
	AUTO_LAYOUT struct layout layout = { &state->causes, &columns, &limits, canvas->ascii };
	const size_t len = state->causes.rows.len;

	layout_add_heads(&layout);
	for (size_t i = 0; i < len; i++)
		layout_add_row(&layout, i);
	follow_cursor(&state->first_cause, pane->scroll.cursor, 0, len, lines - 1);
	draw_cause_cells(canvas, y++, &layout.grid, 0);
	for (size_t i = state->first_cause; i < len && --lines > 0; i++, y++) {
		const struct row *row = &state->causes.rows.at[i];

		if (!row->depth)
			draw_cause(browser, canvas, y, 1, row_cause(row), false);
		else if (lines == 1 && i + 1 < len)
			draw_text(canvas, y, 1, STYLE_KEY, glyph(canvas, "▾", "v"));
		draw_cause_cells(canvas, y, &layout.grid, i + 1);
		mark_line(browser, pane, canvas, y, CAUSE_X - 1, i);
	}
	glossary_add(&browser->glossary, "CAUSE",
		     "what it waited behind. Below a cause are its largest holders: the processes "
		     "that ran, or the cgroup whose quota it was.");
	return grid_width(&layout.grid) -
		       (has_cells(&layout.grid, CELL_POLICY)
				? layout.grid.columns.at[CELL_POLICY].width + GRID_GAP
				: 0) +
		       CAUSE_X <=
	       (size_t)canvas->width;
}

/* The one under the cursor, or the first after it. */
static void draw_whole_holder(const struct pane *pane, const struct canvas *canvas, int y)
{
	const struct table *causes = &((const struct subject_state *)pane->state)->causes;
	AUTO_BUF struct buf text = { 0 };
	size_t i = pane->scroll.cursor;
	const struct party *holder;

	while (i < causes->rows.len && !row_holder(&causes->rows.at[i]))
		i++;
	if (i >= causes->rows.len)
		return;
	holder = row_holder(&causes->rows.at[i]);
	party_put_with_policy(&text, holder);
	if (holder->cgroup && holder->kind != PARTY_CGROUP)
		buf_printf(&text, " in %s", party_of_cgroup(holder->cgroup).name);
	draw_name(canvas, y, CAUSE_X, canvas->width - CAUSE_X, STYLE_DIM, buf_str(&text));
}

static void draw_waits(struct browser *browser, struct pane *pane, const struct canvas *canvas,
		       int y)
{
	struct subject_state *state = pane->state;
	const size_t causes = state->causes.rows.len, len = state->waits.rows.len;
	AUTO_BUF struct buf text = { 0 };

	draw_text(canvas, y, draw_text(canvas, y, 1, STYLE_TITLE, "WORST WAITS"), STYLE_DIM,
		  len ? ", of those that the trace kept" : ": the trace kept none of its waits");
	glossary_add(&browser->glossary, "WORST WAITS",
		     "each interval keeps its ten longest waits, and each CPU's longest. MAX and "
		     "the histogram are of all.");
	/* The selected one may take two lines. */
	follow_cursor(&state->first_wait, pane->scroll.cursor, causes, len,
		      canvas->bottom - ++y - 1);
	for (size_t i = state->first_wait; i < len && y < canvas->bottom; i++) {
		int lines;

		text.len = 0;
		put_long_wait(&text, &state->view, row_wait(&state->waits.rows.at[i]));
		lines = draw_wrapped_within(canvas, y, 1, 1 + (causes + i == pane->scroll.cursor),
					    STYLE_PLAIN, buf_str(&text));
		mark_line(browser, pane, canvas, y, 0, causes + i);
		y += lines;
	}
}

static void draw_own_histogram(struct browser *browser, const struct subject_state *state,
			       const struct canvas *canvas, int y, int x, int lines)
{
	const struct scope *scope = &state->row->scope;

	draw_text(canvas, y, x, STYLE_TITLE, "HISTOGRAM OF WAITS");
	glossary_add(&browser->glossary, histogram_term.name, histogram_term.help);
	draw_histogram(canvas, y + 1, x, lines - 1, scope->member.histogram,
		       columns_value(state->view.columns, "wait_max_ns", scope).bound);
}

/* What makes the causes less than exact, or NULL. */
static const char *caveat_of(const struct subject_state *state)
{
	const struct selection selection = view_selection(&state->view);

	if (threads_were_behind(&selection))
		return "Causes are inferred, from samples that had no time to read every thread.";
	if (!account_is_traced(state->view.account))
		return "Causes are inferred. --trace measures them, and times each wait.";
	return waiting_basis(state->view.account) == BASIS_MEASURED
		       ? NULL
		       : "Causes are inferred: this trace is of an older release.";
}

/* The causes, and with a trace the histogram beside them. Gives the lines that they take. */
static int draw_middle(struct browser *browser, struct pane *pane, const struct canvas *canvas,
		       int y, int room)
{
	const struct subject_state *state = pane->state;
	const struct histogram *histogram = state->row ? state->row->scope.member.histogram : NULL;
	int lines = MIN((int)state->causes.rows.len + 1, room);
	struct canvas left = *canvas;

	if (histogram && histogram->len) {
		/* Where there is room, the worst waits get some of it. */
		const int wanted = MAX(MIN(room - LEAST_LIST_LINES, MOST_HISTOGRAM_LINES),
				       LEAST_HISTOGRAM_LINES);

		lines = MAX(lines, MIN(wanted, room));
		left.width -=
			MIN(MAX(canvas->width / 3, LEAST_HISTOGRAM_WIDTH), MOST_HISTOGRAM_WIDTH);
		draw_own_histogram(browser, state, canvas, y, left.width + 1, lines);
	}
	if (!state->causes.rows.len)
		draw_text(&left, y, 1, STYLE_DIM,
			  state->row ? "It did not wait in this time." : "");
	else if (!draw_causes(browser, pane, &left, y, lines))
		draw_whole_holder(pane, canvas, y + lines);
	return lines + 1;
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct subject_state *state = state_of(browser, pane);
	const bool has_waits = account_is_traced(state->view.account) && state->row;
	const int height = canvas->bottom - canvas->top;
	struct canvas rest = *canvas;
	int room;

	scroll_move(&pane->scroll, 0, state->causes.rows.len + state->waits.rows.len);
	draw_head(browser, state, canvas);
	rest.top += HEAD_LINES;
	if (height >= LEAST_HEIGHT_FOR_CHART &&
	    (state->chart.points.len > 1 || browser_is_live(browser)))
		rest.top += 1 + draw_subject_chart(browser, &state->chart, &rest,
						   MIN(height / CHART_PARTS, MOST_CHART_HEIGHT));
	if (caveat_of(state) && state->causes.rows.len)
		draw_wrapped_within(canvas, --rest.bottom, 1, 1, STYLE_DIM, caveat_of(state));
	room = rest.bottom - rest.top - 1;
	if (has_waits)
		room -= MIN(LEAST_LIST_LINES, room / 3);
	rest.top += draw_middle(browser, pane, &rest, rest.top, room);
	if (has_waits)
		draw_waits(browser, pane, &rest, rest.top);
	return MOST_CHART_HEIGHT + 2 * MOST_HISTOGRAM_LINES +
	       (int)(state->causes.rows.len + state->waits.rows.len);
}

const struct pane_type subject_pane = {
	.name = "Waiting",
	.state_size = sizeof(struct subject_state),
	.outlasts_samples = true,
	.keys = KEYS_MOVE | KEYS_RATES | KEYS_TIME | KEYS_WORKLOAD,
	.enter_help = "open a holder; go to the CPU of a wait",
	.sideways_help = "pick an interval",
	.draw = draw,
	.act = act,
	.release = release,
	.hints = { ACT_ENTER, ACT_WORKLOAD, ACT_LEFT, ACT_WHOLE, ACT_RANGE, ACT_RATES },
};
