#include "tui/browser.h"

#include "report/sources/cgroups.h"
#include "report/sources/trace/book.h"
#include "tui/default_columns.h"

static void set_window(struct browser *browser)
{
	const struct account *account = &browser->setup->analysis->account;
	size_t first, last;

	time_range_segments(&browser->range, browser_timeline(browser), &first, &last);
	if (browser->range.kind == RANGE_ALL && !browser_is_live(browser))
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

		vec_for_each(own, &browser->report.notes)
			is_shown |= streq(own->code, note->code) &&
				    substr_starts(substr_of(note->message), "B: ") &&
				    streq(own->message, note->message + strlen("B: "));
		if (!is_shown)
			notes_copy(&browser->report.notes, note);
	}
	if (runs[SIDE_A].len > 1 || runs[SIDE_B].len > 1)
		notes_add(&browser->report.notes, "several-runs", NULL,
			  "Values are medians of %zu and %zu runs. For the total and the levels, * "
			  "marks a change beyond noise and ~ none shown, as in "
			  "'diff'; other rows are not tested. Findings, threads and a picked time "
			  "are of B's last run.",
			  runs[SIDE_A].len, runs[SIDE_B].len);
}

/* Every run without a trace misses some threads, which the lists say. This is worse. */
static void gather_sampling_notes(struct browser *browser)
{
	const struct selection selection = view_selection(&browser->view);

	if (threads_were_behind(&selection))
		threads_note_sampling(&selection, &browser->report.notes);
	if (cgroups_seen(selection.account))
		cgroups_note_sampling(&selection, &browser->report.notes);
}

static void make_report(struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;

	report_close(&browser->report);
	if (browser->range.kind == RANGE_ALL && !browser_is_live(browser))
		report_open(&browser->report, setup->analysis, &browser->view);
	else
		report_open_window(&browser->report, setup->analysis, &browser->view,
				   browser->range.kind == RANGE_LATEST);
	gather_sampling_notes(browser);
	if (setup->base)
		gather_comparison_notes(browser);
}

static bool starts_with_rates(const struct browser *browser)
{
	const struct tui_setup *setup = browser->setup;

	if (setup->query->per != PER_DEFAULT || !setup->base)
		return setup->query->per == PER_SECOND ||
		       (browser_is_live(browser) && setup->query->per != PER_RUN);
	return setup->comparison->per_second;
}

static void open_table(struct browser *browser, struct table_view *tv,
		       const struct table_kind *kind)
{
	const struct view *view = &browser->view;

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
	choose_default_columns(tv);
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
	browser->changes++;
	array_for_each(pane, browser->panes)
		pane->table.stale = &pane->table != browser->tree;
	make_report(browser);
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

static int open_views(struct browser *browser, struct error *err)
{
	browser->query = *browser->setup->query;
	browser->query.per = PER_RUN; /* the tables switch between totals and rates themselves */
	if (analysis_view(browser->setup->analysis, &browser->query, &browser->view, err) < 0)
		return -1;
	return browser->setup->base ? open_side_runs(browser, err) : 0;
}

static void close_views(struct browser *browser)
{
	view_close(&browser->view);
	view_close(&browser->base_view);
	array_for_each(views, browser->side_runs.views) {
		vec_for_each(view, views)
			view_close(view);
		vec_free(views);
	}
}

int browser_open(struct browser *browser, struct tui_setup *setup,
		 const struct pane_type *const *types, struct error *err)
{
	*browser = (struct browser){ setup, .mouse = setup->mouse };
	browser->tree = &browser->panes[PANE_TREE].table;
	browser->range.kind = browser_is_live(browser) ? RANGE_LATEST : RANGE_ALL;
	if (open_views(browser, err) < 0)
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

static void release_panes(struct browser *browser, bool is_for_sample)
{
	array_for_each(pane, browser->panes)
		if (pane->type && pane->type->release &&
		    !(is_for_sample && pane->type->outlasts_samples))
			pane->type->release(pane);
}

int browser_reload(struct browser *browser, struct error *err)
{
	release_panes(browser, true);
	close_views(browser);
	if (open_views(browser, err) < 0)
		return -1;
	follow_view(browser);
	table_view_build(browser->tree);
	return 0;
}

void browser_detach(struct browser *browser)
{
	release_panes(browser, false);
	array_for_each(pane, browser->panes)
		table_view_detach(&pane->table);
	table_free(&browser->tasks);
	browser->glossary.len = 0;
	report_close(&browser->report);
	browser->report = (struct report){ 0 };
	close_views(browser);
}

int browser_attach(struct browser *browser, struct error *err)
{
	array_for_each(pane, browser->panes)
		if (pane->type->table)
			table_view_attach(&pane->table, &browser->setup->analysis->columns);
	return browser_reload(browser, err);
}

static void drop_subject(struct browser *browser)
{
	const struct opened_subject *last = &browser->subjects.at[--browser->subjects.len];

	free((char *)last->subject.cgroup);
	free(last->label);
}

void browser_close(struct browser *browser)
{
	browser_detach(browser);
	array_for_each(pane, browser->panes) {
		table_view_free(&pane->table);
		free(pane->state);
	}
	while (browser->subjects.len)
		drop_subject(browser);
	vec_free(&browser->subjects);
	cpuset_free(&browser->marked);
	vec_free(&browser->pane_stack);
	vec_free(&browser->click_areas);
	vec_free(&browser->glossary);
	free((char *)browser->wanted_workload.cgroup);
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

void browser_pick_time(struct browser *browser, uint64_t start_ns, uint64_t end_ns)
{
	const struct timeline *timeline = browser_timeline(browser);
	size_t first = 0, last = 0;

	for (size_t i = 0; i < timeline_segments(timeline); i++) {
		const uint64_t mark_ns =
			moment_in_run(browser->view.account, moment_of(&timeline->marks.at[i]))
				.elapsed;

		first = mark_ns <= start_ns ? i : first;
		last = mark_ns < end_ns ? i : last;
	}
	browser_pick_range(browser, first, last);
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

const char *browser_why_absent(const struct browser *browser, enum pane_id tab)
{
	const struct pane_type *type = browser->panes[tab].type;

	return type->why_absent ? type->why_absent(browser) : NULL;
}

const char *why_no_trace(const struct browser *browser)
{
	return account_is_traced(browser->view.account)
		       ? NULL
		       : "That view needs a trace: 'record --trace' or 'top --trace'.";
}

bool browser_offers(const struct browser *browser, const struct pane_type *type, enum action action)
{
	const struct thread_query *given = browser->setup->given_workload,
				  *now = &browser->query.threads;

	if (bindings[action].group & ~type->keys)
		return false;
	if (bindings[action].group == KEYS_TIME)
		return browser_has_intervals(browser);
	switch (action) {
	case ACT_ENTER:
		return type->enter_help;
	case ACT_LEFT:
		return type->sideways_help;
	case ACT_BY_CHANGE:
		return type->whose == OF_A_AND_B && browser->setup->base;
	case ACT_RATES:
		return browser->view.account->timed;
	case ACT_GIVEN_WORKLOAD:
		return now->pid != given->pid || now->start_ticks != given->start_ticks ||
		       !now->cgroup != !given->cgroup ||
		       (now->cgroup && !streq(now->cgroup, given->cgroup));
	case ACT_PAUSE:
		return browser_is_live(browser);
	default:
		return action != ACT_NONE;
	}
}

struct table_view *browser_table(struct browser *browser)
{
	struct pane *tab = &browser->panes[browser_tab(browser)];
	struct table_view *tv = tab->type->table ? &tab->table : browser->tree;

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

/* What a pane without a tab has worked out is of what it was opened on. */
static void restart_pane(struct pane *pane)
{
	if (pane->type->release)
		pane->type->release(pane);
	pane->scroll = (struct scroll){ 0 };
}

void browser_enter(struct browser *browser, enum pane_id pane)
{
	restart_pane(&browser->panes[pane]);
	*vec_add(&browser->pane_stack) = browser->on_top;
	browser->on_top = pane;
}

bool browser_enter_subject(struct browser *browser, const struct row *row)
{
	struct opened_subject opened;
	struct buf label = { 0 };

	if (!row->kind->get_subject || !row->kind->get_subject(row, &opened.subject))
		return false;
	row_put_long_label(&label, row, LIST_WIDTH, browser->setup->ascii);
	opened.label = buf_take(&label);
	opened.subject.cgroup = opened.subject.cgroup ? xstrdup(opened.subject.cgroup) : NULL;
	*vec_add(&browser->subjects) = opened;
	browser_enter(browser, PANE_SUBJECT);
	return true;
}

bool browser_leave(struct browser *browser)
{
	if (!browser->pane_stack.len)
		return false;
	if (browser->on_top == PANE_SUBJECT) {
		restart_pane(browser_pane(browser));
		drop_subject(browser);
	}
	browser->on_top = browser->pane_stack.at[--browser->pane_stack.len];
	return true;
}

void browser_switch_tab(struct browser *browser, enum pane_id tab)
{
	while (browser_leave(browser))
		continue;
	browser->on_top = tab;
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
	browser_switch_tab(browser, PANE_TREE);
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
