/* A trace's waits on the CPUs of the tree's selected row: their histogram, and the worst of them.
 */
#include "report/tables/rows/waits.h"
#include "report/format/value_text.h"
#include "tui/browser.h"
#include "tui/wait_histogram.h"

#define MOST_WAITS 100
#define LEAST_LIST_LINES 5

struct waits_state {
	struct long_waits worst;
};

/* The tree has some rows that are only the first run's. */
static struct scope selected_scope(const struct browser *browser)
{
	const struct row *row = table_view_current(browser->tree);

	return row && table_view_owns(browser->tree, row) ? row->scope : view_total(&browser->view);
}

static bool act(struct browser *browser, struct pane *pane, enum action action, size_t argument)
{
	const struct long_waits *worst = &((const struct waits_state *)pane->state)->worst;
	AUTO_CPUSET struct cpuset cpu = { 0 };

	if (action == ACT_PICK_LINE)
		pane->scroll.cursor = argument;
	scroll_move(&pane->scroll, browser_distance(browser, action), worst->len);
	if (action != ACT_ENTER || !worst->len)
		return browser_distance(browser, action) || action == ACT_PICK_LINE;
	cpuset_add(&cpu, worst->at[pane->scroll.cursor].cpu);
	browser_go_to(browser, &cpu);
	return true;
}

static void draw_title(struct browser *browser, const struct canvas *canvas,
		       const struct scope *scope)
{
	static const char *const keys[] = { "waits", "wait_p50_ns", "wait_p99_ns", "wait_max_ns",
					    "wait_p999_ns" };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	AUTO_BUF struct buf text = { 0 };
	int x;

	scope_cpuset(scope, &cpus);
	cpuset_put_phrase(&text, &cpus);
	x = draw_fitted(canvas, canvas->top, 1, canvas->width / 3, STYLE_BOLD, buf_str(&text)) + 2;
	array_for_each(key, keys) {
		const struct column *column = columns_builtin(browser->view.columns, *key);

		x = draw_pair(canvas, canvas->top, x, column->title,
			      value_text(column->unit, column_value(column, scope), PRECISION_SHORT)
				      .text);
	}
}

static int draw(struct browser *browser, struct pane *pane, const struct canvas *canvas)
{
	struct long_waits *worst = &((struct waits_state *)pane->state)->worst;
	struct selection selection = view_selection(&browser->view);
	const struct scope scope = selected_scope(browser);
	AUTO_HISTOGRAM struct histogram histogram = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	AUTO_BUF struct buf text = { 0 };
	int y = canvas->top + 1, lines;

	draw_title(browser, canvas, &scope);
	glossary_add(&browser->glossary, histogram_term.name, histogram_term.help);
	trace_add_histograms(&histogram, selection.account, selection.window, scope.cpus,
			     scope.nr_cpus);
	y += draw_histogram(canvas, y, 1, browser->page - LEAST_LIST_LINES - 1, &histogram,
			    columns_value(browser->view.columns, "wait_max_ns", &scope).bound) +
	     1;
	draw_text(canvas, y++, 1, STYLE_TITLE, "WORST WAITS");

	scope_cpuset(&scope, &cpus);
	worst->len = 0;
	selection.filter = &cpus;
	trace_list_worst(worst, &selection, NULL, MOST_WAITS);
	lines = y - canvas->top + (int)worst->len + 1;
	/* The selected one may take two lines. */
	scroll_follow(&pane->scroll, worst->len, (size_t)MAX(canvas->bottom - y - 1, 1));
	for (size_t i = pane->scroll.top; i < worst->len && y < canvas->bottom; i++) {
		const bool is_selected = i == pane->scroll.cursor;
		const int line = y;

		text.len = 0;
		put_long_wait(&text, &browser->view, &worst->at[i]);
		y += draw_wrapped_within(canvas, line, 1, 1 + is_selected, STYLE_PLAIN,
					 buf_str(&text));
		if (is_selected)
			restyle(canvas, line, 0, canvas->width, STYLE_CURSOR);
		browser_add_click_area(browser, line, 0, canvas->width, ACT_PICK_LINE, i);
	}
	return lines;
}

static void release(struct pane *pane)
{
	vec_free(&((struct waits_state *)pane->state)->worst);
}

const struct pane_type waits_pane = {
	.name = "Waits",
	.state_size = sizeof(struct waits_state),
	.keys = KEYS_MOVE | KEYS_TIME,
	.enter_help = "go to the CPU of a wait",
	.why_absent = why_no_trace,
	.draw = draw,
	.act = act,
	.release = release,
	.hints = { ACT_ENTER, ACT_NEXT_PANE, ACT_EARLIER },
};
