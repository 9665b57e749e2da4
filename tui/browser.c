#include "tui/browser.h"

#include "report/findings/check.h"
#include "report/findings/wasted.h"
#include "report/notes.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"
#include "report/tables/table_columns.h"

#define LEADING_COLUMNS 2

static void set_window(struct browser *browser)
{
	const struct account *account = &browser->setup->analysis->account;
	size_t first, last;

	time_range_segments(&browser->range, browser_timeline(browser), &first, &last);
	if (browser->range.kind == RANGE_ALL && !browser->setup->feed)
		browser->view.window = account_window(account);
	else if (timeline_segments(browser_timeline(browser)) && !account->since_boot)
		browser->view.window =
			timeline_window(browser_timeline(browser), account, first, last);
}

static void gather_comparison_notes(struct browser *browser)
{
	const struct analyses *runs = browser->setup->runs;

	vec_for_each(note, &browser->setup->comparison->notes) {
		bool is_shown = streq(note->code, "lengths-differ");

		vec_for_each(own, &browser->notes)
			is_shown |= streq(own->code, note->code) &&
				    substr_starts(substr_of(note->message), "B: ") &&
				    streq(own->message, note->message + strlen("B: "));
		if (!is_shown)
			notes_copy(&browser->notes, note);
	}
	if (runs[SIDE_A].len > 1 || runs[SIDE_B].len > 1)
		notes_add(&browser->notes, "several-runs", NULL,
			  "Values are medians of %zu and %zu runs. For the total and the levels, * "
			  "marks a change beyond noise and ~ none shown, as in "
			  "'diff'; other rows are not tested. Findings, threads and a picked time "
			  "are of B's last run.",
			  runs[SIDE_A].len, runs[SIDE_B].len);
}

static void gather_findings_and_notes(struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;

	findings_free(&browser->findings);
	notes_free(&browser->notes);
	if (browser->range.kind == RANGE_ALL && !setup->feed)
		checks_gather(&browser->findings, &setup->analysis->checks, &browser->view);
	else
		check_window(&browser->findings, &browser->view,
			     browser->range.kind == RANGE_LATEST);
	analysis_notes(setup->analysis, &browser->view, &browser->notes);
	note_much_wasted(&browser->view, &browser->findings, &browser->notes);
	if (setup->base)
		gather_comparison_notes(browser);
}

static bool starts_with_rates(const struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;

	if (setup->query->per != PER_DEFAULT || !setup->base)
		return setup->query->per == PER_SECOND ||
		       (setup->feed && setup->query->per != PER_RUN);
	return setup->comparison->per_second;
}

/* Events and metrics were asked for, so they go where the screen is sure to show them. */
static void move_requested_forward(struct column_list *columns)
{
	for (size_t i = LEADING_COLUMNS, front = i; i < columns->len; i++) {
		const struct column *column = columns->at[i];

		if (!column->requested)
			continue;
		memmove(columns->at + front + 1, columns->at + front,
			(i - front) * sizeof(*columns->at));
		columns->at[front++] = column;
	}
}

static void open_table(struct browser *browser, struct table_view *tv,
		       const struct table_kind *kind)
{
	const struct view *view = &browser->view;
	const struct column *active =
		view->sort.len ? view->sort.at[0].column : columns_get(view->columns, "wait_ns");

	*tv = (struct table_view){
		kind,
		view,
		/* Only CPUs and levels are the same from one run to another. */
		browser->setup->base && kind->owners ? &browser->base_view : NULL,
		&browser->side_runs,
		.open_depth = MAX_DOMAINS,
		.rates = starts_with_rates(browser),
		.sorted = view->sort.len,
		.ascending = view->sort.len && !view->sort.at[0].descending,
	};
	table_columns(kind, view, &tv->columns);
	if (!view->fields.len && tv == browser->tree)
		requested_columns(view, OF_BUS, &tv->columns);
	if (!view->fields.len)
		move_requested_forward(&tv->columns);
	tv->active = column_list_place(&tv->columns, active);
	if (tv->active == tv->columns.len && tv->sorted)
		*vec_add(&tv->columns) = active;
	if (tv->active == tv->columns.len)
		tv->active = 0;
}

/*
 * Only the tree is kept up to date, because several panes read it. The rest wait until they are
 * shown.
 */
static void follow_view(struct browser *browser)
{
	set_window(browser);
	browser->side_runs.whole = browser->range.kind == RANGE_ALL;
	browser->has_tasks = false;
	array_for_each(pane, browser->panes)
		pane->table.stale = &pane->table != browser->tree;
	gather_findings_and_notes(browser);
}

static int open_side_runs(struct browser *browser, struct error *err)
{
	const struct tui_setup *setup = browser->setup;

	browser->side_runs.comparison = setup->comparison;
	for (enum side side = 0; side < NR_SIDES; side++) {
		vec_extend(&browser->side_runs.views[side], setup->runs[side].len - 1);
		for (size_t i = 0; i + 1 < setup->runs[side].len; i++)
			if (analysis_view(setup->runs[side].at[i], &browser->query,
					  &browser->side_runs.views[side].at[i], err) < 0)
				return -1;
	}
	return analysis_view(setup->base, &browser->query, &browser->base_view, err);
}

int browser_open(struct browser *browser, const struct tui_setup *setup,
		 const struct pane_type *const *types, struct error *err)
{
	*browser = (struct browser){ setup, *setup->query, .mouse = setup->mouse };
	browser->selection = browser->tree = &browser->panes[PANE_TREE].table;
	browser->range.kind = setup->feed ? RANGE_LATEST : RANGE_ALL;
	browser->query.per = PER_RUN; /* the tables switch between totals and rates themselves */
	if (analysis_view(setup->analysis, &browser->query, &browser->view, err) < 0 ||
	    (setup->base && open_side_runs(browser, err) < 0))
		return -1;
	for (enum pane_id id = 0; id < NR_PANES; id++) {
		struct pane *pane = &browser->panes[id];

		pane->type = types[id];
		pane->state = xcalloc(1, MAX(pane->type->state_size, 1));
		if (pane->type->table)
			open_table(browser, &pane->table, pane->type->table);
	}
	follow_view(browser);
	table_view_build(browser->tree);
	return 0;
}

static void release_panes(struct browser *browser)
{
	array_for_each(pane, browser->panes)
		if (pane->type && pane->type->release)
			pane->type->release(pane);
}

int browser_reload(struct browser *browser, struct error *err)
{
	release_panes(browser);
	view_close(&browser->view);
	if (analysis_view(browser->setup->analysis, &browser->query, &browser->view, err) < 0)
		return -1;
	follow_view(browser);
	table_view_build(browser->tree);
	return 0;
}

void browser_close(struct browser *browser)
{
	release_panes(browser);
	array_for_each(pane, browser->panes) {
		table_view_free(&pane->table);
		free(pane->state);
	}
	view_close(&browser->view);
	view_close(&browser->base_view);
	array_for_each(views, browser->side_runs.views) {
		vec_for_each(view, views)
			view_close(view);
		vec_free(views);
	}
	table_free(&browser->tasks);
	findings_free(&browser->findings);
	notes_free(&browser->notes);
	cpuset_free(&browser->marked);
	vec_free(&browser->pane_stack);
	vec_free(&browser->click_areas);
	buf_free(&browser->search);
	buf_free(&browser->message);
}

void browser_set_range(struct browser *browser, struct time_range range)
{
	browser->range = range;
	follow_view(browser);
	if (browser->tree->sorted)
		table_view_sort(browser->tree);
}

void browser_pick_range(struct browser *browser, size_t first, size_t last)
{
	time_range_pick(&browser->range, browser_timeline(browser), first, last);
	browser_set_range(browser, browser->range);
}

void browser_move_range(struct browser *browser, long by)
{
	if (timeline_segments(browser_timeline(browser)) < 2) {
		browser_say(browser, "This run is a single interval.");
		return;
	}
	time_range_move(&browser->range, browser_timeline(browser), by);
	browser_set_range(browser, browser->range);
}

size_t browser_tabs(const struct browser *browser)
{
	size_t count = 0;

	while (count < NR_TABS && (!browser->panes[count].type->needs_trace ||
				   account_is_traced(browser->view.account)))
		count++;
	return count;
}

struct table_view *browser_table(struct browser *browser)
{
	enum pane_id id = browser->on_top;
	struct table_view *tv;

	for (size_t i = browser->pane_stack.len; id >= NR_TABS && i--;)
		id = browser->pane_stack.at[i];
	if (browser->panes[id].type->table)
		tv = &browser->panes[id].table;
	else
		tv = id == PANE_DETAIL ? browser->selection : browser->tree;
	if (tv->stale)
		table_view_build(tv);
	return tv;
}

const struct thread_list *browser_tasks(struct browser *browser)
{
	if (!browser->has_tasks) {
		table_free(&browser->tasks);
		browser->tasks = (struct table){ &thread_table, &browser->view };
		thread_list_open(&browser->tasks, THREADS_ACTIVE, false);
	}
	browser->has_tasks = true;
	return browser->tasks.records;
}

void browser_enter(struct browser *browser, enum pane_id pane)
{
	if (pane == browser->on_top)
		return;
	*vec_add(&browser->pane_stack) = browser->on_top;
	browser->on_top = pane;
}

bool browser_leave(struct browser *browser)
{
	if (!browser->pane_stack.len)
		return false;
	browser->on_top = browser->pane_stack.at[--browser->pane_stack.len];
	return true;
}

void browser_go_to(struct browser *browser, const struct cpuset *cpus)
{
	const struct row *row = table_view_find_cpus(browser->tree, cpus);

	if (!row) {
		browser_say(browser, "That is about no CPU in view.");
		return;
	}
	cpuset_copy(&browser->marked, cpus);
	table_view_fold(browser->tree, row, false);
	table_view_select(browser->tree, row);
	browser->selection = browser->tree;
	browser->on_top = PANE_TREE;
	browser->pane_stack.len = 0;
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	browser->message.len = 0;
	va_start(args, format);
	buf_vprintf(&browser->message, format, args);
	va_end(args);
}

void browser_add_click_area(struct browser *browser, int y, int x, int end, enum action action,
			    size_t argument)
{
	*vec_add(&browser->click_areas) = (struct click_area){ y, x, end, action, argument };
}

long browser_distance(const struct browser *browser, enum action action)
{
	const long distances[NR_ACTIONS] = {
		[ACT_UP] = -1,
		[ACT_DOWN] = 1,
		[ACT_PAGE_UP] = -browser->page,
		[ACT_PAGE_DOWN] = browser->page,
		[ACT_HOME] = -INT32_MAX / 2,
		[ACT_END] = INT32_MAX / 2,
	};

	return distances[action];
}
