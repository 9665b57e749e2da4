#include "tui/browser.h"

#include "report/findings/rules.h"
#include "report/notes.h"

#define LEADING_COLUMNS 2

const struct pane *const panes[NR_PANES] = {
	&tree_pane,    &detail_pane, &heat_pane, &time_pane,	&levels_pane,
	&threads_pane, &notes_pane,  &help_pane, &columns_pane,
};

static const struct timeline *timeline_of(const struct browser *browser)
{
	return &browser->setup->analysis->timeline;
}

static size_t substr_at(const struct timeline *timeline, uint64_t position)
{
	return (size_t)MIN(MAX(position, timeline->forgotten) - timeline->forgotten,
			   timeline_segments(timeline) - 1);
}

void range_segments(const struct browser *browser, size_t *first, size_t *last)
{
	const struct timeline *timeline = timeline_of(browser);
	const struct time_range *range = &browser->range;

	*first = *last = MAX(timeline_segments(timeline), 1) - 1;
	if (range->kind == RANGE_ALL)
		*first = 0;
	if (range->kind == RANGE_PICKED) {
		*first = substr_at(timeline, MIN(range->cursor, range->anchor));
		*last = substr_at(timeline, MAX(range->cursor, range->anchor));
	}
}

static void set_window(struct browser *browser)
{
	const struct account *account = &browser->setup->analysis->account;
	size_t first, last;

	range_segments(browser, &first, &last);
	if (timeline_segments(timeline_of(browser)) && !account->since_boot)
		browser->view.window = timeline_window(timeline_of(browser), account, first, last);
}

static void gather_base_notes(struct browser *browser)
{
	struct notes notes = { 0 };

	analysis_notes(browser->setup->base, &browser->base_view, &notes);
	vec_for_each(note, &notes)
		notes_copy_labelled(&browser->notes, "A", note);
	notes_add(&browser->notes, "noise-unknown", NULL,
		  "This is one run against one, so any change may be chance. 'schedstats diff' "
		  "tests repeated runs. Findings, and notes without an A, are B's.");
	notes_free(&notes);
}

static void gather_findings_and_notes(struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;

	findings_free(&browser->findings);
	notes_free(&browser->notes);
	if (browser->range.kind == RANGE_ALL && !setup->feed)
		bursts_gather(&browser->findings, &setup->analysis->bursts, &browser->view);
	else
		rules_check(&browser->findings, &browser->view);
	analysis_notes(setup->analysis, &browser->view, &browser->notes);
	if (setup->base)
		gather_base_notes(browser);
}

void range_apply(struct browser *browser)
{
	set_window(browser);
	if (browser->tree.sorted)
		table_view_sort(&browser->tree);
	table_view_build(&browser->levels);
	table_view_build(&browser->threads);
	gather_findings_and_notes(browser);
}

void range_pick(struct browser *browser, size_t first, size_t last)
{
	const uint64_t forgotten = timeline_of(browser)->forgotten;

	browser->range = (struct time_range){ RANGE_PICKED, forgotten + last, forgotten + first,
					      browser->range.anchored };
	range_apply(browser);
}

void range_move(struct browser *browser, long by)
{
	const struct timeline *timeline = timeline_of(browser);
	const size_t segments = timeline_segments(timeline);
	const struct time_range *range = &browser->range;
	struct scroll cursor = { segments - 1 };

	if (segments < 2) {
		browser_say(browser, "This run is a single interval.");
		return;
	}
	if (range->kind == RANGE_PICKED)
		cursor.cursor = substr_at(timeline, range->cursor);
	if (range->kind == RANGE_ALL && by >= 0)
		cursor.cursor = 0;
	if (range->kind != RANGE_ALL)
		scroll_move(&cursor, by, segments);
	range_pick(browser,
		   range->anchored && range->kind == RANGE_PICKED
			   ? substr_at(timeline, range->anchor)
			   : cursor.cursor,
		   cursor.cursor);
}

static bool starts_with_rates(const struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;
	struct scope own, base;

	if (setup->query->per != PER_DEFAULT || !setup->base)
		return setup->query->per == PER_SECOND ||
		       (setup->feed && setup->query->per != PER_RUN);
	own = view_total(&browser->view);
	base = view_total(&browser->base_view);
	return lengths_differ(value_real(scope_seconds(&base)), value_real(scope_seconds(&own)));
}

/* Events and metrics were asked for, so they must not start beyond the screen's edge. */
static void bring_added_forward(struct column_list *columns)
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

static void open_table(struct browser *browser, struct table_view *tv, const struct table_kind *by)
{
	const struct view *view = &browser->view;
	const struct column *active =
		view->sort.len ? view->sort.at[0].column : columns_get(view->columns, "run_delay");

	*tv = (struct table_view){
		by,
		view,
		browser->setup->base && by != &thread_table ? &browser->base_view : NULL,
		.rates = starts_with_rates(browser),
		.sorted = view->sort.len,
		.ascending = view->sort.len && !view->sort.at[0].descending,
	};
	table_columns(by, view, &tv->columns);
	if (!view->fields.len && by == &domain_table)
		requested_columns(view, OF_BUS, &tv->columns);
	if (!view->fields.len)
		bring_added_forward(&tv->columns);
	tv->active = column_list_place(&tv->columns, active);
	if (tv->active == tv->columns.len && tv->sorted)
		*vec_add(&tv->columns) = active;
	if (tv->active == tv->columns.len)
		tv->active = 0;
	table_view_build(tv);
}

int browser_open(struct browser *browser, const struct tui_setup *setup, struct error *err)
{
	*browser = (struct browser){ setup, *setup->query, .mouse = setup->mouse, .time_step = 1 };
	browser->subject = &browser->tree;
	browser->range.kind = setup->feed ? RANGE_LATEST : RANGE_ALL;
	browser->query.per = PER_RUN; /* the sheets switch between totals and rates themselves */
	if (analysis_view(setup->analysis, &browser->query, &browser->view, err) < 0 ||
	    (setup->base &&
	     analysis_view(setup->base, &browser->query, &browser->base_view, err) < 0))
		return -1;
	set_window(browser);
	open_table(browser, &browser->tree, &domain_table);
	open_table(browser, &browser->levels, &level_table);
	open_table(browser, &browser->threads, &thread_table);
	gather_findings_and_notes(browser);
	return 0;
}

int browser_reload(struct browser *browser, struct error *err)
{
	view_close(&browser->view);
	if (analysis_view(browser->setup->analysis, &browser->query, &browser->view, err) < 0)
		return -1;
	set_window(browser);
	browser->heat.len = 0;
	table_view_build(&browser->tree);
	table_view_build(&browser->levels);
	table_view_build(&browser->threads);
	gather_findings_and_notes(browser);
	return 0;
}

void browser_close(struct browser *browser)
{
	table_view_free(&browser->tree);
	table_view_free(&browser->levels);
	table_view_free(&browser->threads);
	view_close(&browser->view);
	view_close(&browser->base_view);
	findings_free(&browser->findings);
	notes_free(&browser->notes);
	cpuset_free(&browser->marked);
	vec_free(&browser->pane_stack);
	vec_free(&browser->heat);
	vec_free(&browser->click_areas);
	buf_free(&browser->search);
	buf_free(&browser->message);
}

struct table_view *browser_table(struct browser *browser)
{
	enum pane_id pane = browser->pane;

	for (size_t i = browser->pane_stack.len; pane >= NR_TABS && i--;)
		pane = browser->pane_stack.at[i];
	if (pane == PANE_DETAIL)
		return browser->subject;
	return pane == PANE_LEVELS    ? &browser->levels
	       : pane == PANE_THREADS ? &browser->threads
				      : &browser->tree;
}

void browser_enter(struct browser *browser, enum pane_id pane)
{
	if (pane == browser->pane)
		return;
	*vec_add(&browser->pane_stack) = browser->pane;
	browser->pane = pane;
}

bool browser_leave(struct browser *browser)
{
	if (!browser->pane_stack.len)
		return false;
	browser->pane = browser->pane_stack.at[--browser->pane_stack.len];
	return true;
}

void browser_go_to(struct browser *browser, const struct cpuset *cpus)
{
	const struct row *row = table_view_find_cpus(&browser->tree, cpus);

	if (!row) {
		browser_say(browser, "That is about no CPU in view.");
		return;
	}
	cpuset_copy(&browser->marked, cpus);
	table_view_fold(&browser->tree, row, false);
	table_view_select(&browser->tree, row);
	browser->subject = &browser->tree;
	browser->pane = PANE_TREE;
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
