#include "tui/browser.h"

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

static size_t slice_at(const struct timeline *timeline, uint64_t position)
{
	return (size_t)MIN(MAX(position, timeline->forgotten) - timeline->forgotten,
			   timeline_slices(timeline) - 1);
}

void stretch_slices(const struct browser *browser, size_t *first, size_t *last)
{
	const struct timeline *timeline = timeline_of(browser);
	const struct stretch *stretch = &browser->stretch;

	*first = *last = MAX(timeline_slices(timeline), 1) - 1;
	if (stretch->kind == STRETCH_ALL)
		*first = 0;
	if (stretch->kind == STRETCH_PICKED) {
		*first = slice_at(timeline, MIN(stretch->cursor, stretch->anchor));
		*last = slice_at(timeline, MAX(stretch->cursor, stretch->anchor));
	}
}

static void set_window(struct browser *browser)
{
	const struct account *account = &browser->setup->analysis->account;
	size_t first, last;

	stretch_slices(browser, &first, &last);
	if (timeline_slices(timeline_of(browser)) && !account->since_boot)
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

static void gather_news(struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;

	findings_free(&browser->findings);
	notes_free(&browser->notes);
	if (browser->stretch.kind == STRETCH_ALL && !setup->feed)
		bursts_gather(&browser->findings, &setup->analysis->bursts, &browser->view);
	else
		findings_gather(&browser->findings, &browser->view);
	analysis_notes(setup->analysis, &browser->view, &browser->notes);
	if (setup->base)
		gather_base_notes(browser);
}

void stretch_apply(struct browser *browser)
{
	set_window(browser);
	if (browser->tree.sorted)
		sheet_sort(&browser->tree);
	sheet_build(&browser->levels);
	sheet_build(&browser->threads);
	gather_news(browser);
}

void stretch_pick(struct browser *browser, size_t first, size_t last)
{
	const uint64_t forgotten = timeline_of(browser)->forgotten;

	browser->stretch = (struct stretch){ STRETCH_PICKED, forgotten + last, forgotten + first,
					     browser->stretch.anchored };
	stretch_apply(browser);
}

void stretch_move(struct browser *browser, long by)
{
	const struct timeline *timeline = timeline_of(browser);
	const size_t slices = timeline_slices(timeline);
	const struct stretch *stretch = &browser->stretch;
	struct scroll cursor = { slices - 1 };

	if (slices < 2) {
		browser_say(browser, "This run is a single interval.");
		return;
	}
	if (stretch->kind == STRETCH_PICKED)
		cursor.cursor = slice_at(timeline, stretch->cursor);
	if (stretch->kind == STRETCH_ALL && by >= 0)
		cursor.cursor = 0;
	if (stretch->kind != STRETCH_ALL)
		scroll_move(&cursor, by, slices);
	stretch_pick(browser,
		     stretch->anchored && stretch->kind == STRETCH_PICKED
			     ? slice_at(timeline, stretch->anchor)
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

		if (!column_is_added(column))
			continue;
		memmove(columns->at + front + 1, columns->at + front,
			(i - front) * sizeof(*columns->at));
		columns->at[front++] = column;
	}
}

static void open_sheet(struct browser *browser, struct sheet *sheet, enum grouping by)
{
	const struct view *view = &browser->view;
	const struct column *active =
		view->sort.len ? view->sort.at[0].column : columns_get(view->columns, "run_delay");

	*sheet = (struct sheet){
		by,
		view,
		browser->setup->base && by != BY_THREAD ? &browser->base_view : NULL,
		.rates = starts_with_rates(browser),
		.sorted = view->sort.len,
		.ascending = view->sort.len && !view->sort.at[0].descending,
	};
	view_columns(view, by, &sheet->columns);
	if (!view->fields.len && by == BY_DOMAIN)
		view_added_columns(view, SIDE_BUS, &sheet->columns);
	if (!view->fields.len)
		bring_added_forward(&sheet->columns);
	sheet->active = column_list_place(&sheet->columns, active);
	if (sheet->active == sheet->columns.len && sheet->sorted)
		*vec_add(&sheet->columns) = active;
	if (sheet->active == sheet->columns.len)
		sheet->active = 0;
	sheet_build(sheet);
}

int browser_open(struct browser *browser, const struct tui_setup *setup, struct error *err)
{
	*browser = (struct browser){ setup, *setup->query, .mouse = setup->mouse, .time_step = 1 };
	browser->subject = &browser->tree;
	browser->stretch.kind = setup->feed ? STRETCH_LATEST : STRETCH_ALL;
	browser->query.per = PER_RUN; /* the sheets switch between totals and rates themselves */
	if (analysis_view(setup->analysis, &browser->query, &browser->view, err) < 0 ||
	    (setup->base &&
	     analysis_view(setup->base, &browser->query, &browser->base_view, err) < 0))
		return -1;
	set_window(browser);
	open_sheet(browser, &browser->tree, BY_DOMAIN);
	open_sheet(browser, &browser->levels, BY_LEVEL);
	open_sheet(browser, &browser->threads, BY_THREAD);
	gather_news(browser);
	return 0;
}

int browser_reload(struct browser *browser, struct error *err)
{
	view_close(&browser->view);
	if (analysis_view(browser->setup->analysis, &browser->query, &browser->view, err) < 0)
		return -1;
	set_window(browser);
	browser->heat.len = 0;
	sheet_build(&browser->tree);
	sheet_build(&browser->levels);
	sheet_build(&browser->threads);
	gather_news(browser);
	return 0;
}

void browser_close(struct browser *browser)
{
	sheet_free(&browser->tree);
	sheet_free(&browser->levels);
	sheet_free(&browser->threads);
	view_close(&browser->view);
	view_close(&browser->base_view);
	findings_free(&browser->findings);
	notes_free(&browser->notes);
	cpuset_free(&browser->marked);
	vec_free(&browser->trail);
	vec_free(&browser->heat);
	vec_free(&browser->hotspots);
	buf_free(&browser->search);
	buf_free(&browser->message);
}

struct sheet *browser_sheet(struct browser *browser)
{
	enum pane_id pane = browser->pane;

	for (size_t i = browser->trail.len; pane >= NR_TABS && i--;)
		pane = browser->trail.at[i];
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
	*vec_add(&browser->trail) = browser->pane;
	browser->pane = pane;
}

bool browser_leave(struct browser *browser)
{
	if (!browser->trail.len)
		return false;
	browser->pane = browser->trail.at[--browser->trail.len];
	return true;
}

void browser_go_to(struct browser *browser, const struct cpuset *cpus)
{
	const struct row *row = sheet_find_cpus(&browser->tree, cpus);

	if (!row) {
		browser_say(browser, "That is about no CPU in view.");
		return;
	}
	cpuset_copy(&browser->marked, cpus);
	sheet_fold(&browser->tree, row, false);
	sheet_select(&browser->tree, row);
	browser->subject = &browser->tree;
	browser->pane = PANE_TREE;
	browser->trail.len = 0;
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	browser->message.len = 0;
	va_start(args, format);
	buf_vprintf(&browser->message, format, args);
	va_end(args);
}

void browser_hotspot(struct browser *browser, int y, int x, int end, enum action action,
		     size_t argument)
{
	*vec_add(&browser->hotspots) = (struct hotspot){ y, x, end, action, argument };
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
