#include "tui/workload.h"

#include "parse/cgroup_path.h"

static bool row_is_of_workload(const struct row *row)
{
	const struct selection selection = view_selection(row->view);
	const char *cgroup = selection_workload_cgroup(&selection);
	struct subject subject;

	if (!row->kind->get_subject || !row->kind->get_subject(row, &subject))
		return false;
	if (subject.kind == SUBJECT_CGROUP)
		return cgroup && cgroup_is_within(subject.cgroup, cgroup);
	return row_thread(row)->in_workload;
}

void draw_workload_mark(struct browser *browser, const struct canvas *canvas, int y,
			const struct row *row)
{
	if (y >= canvas->bottom || !row_is_of_workload(row))
		return;
	draw_text(canvas, y, 0, STYLE_KEY, glyph(canvas, "▸", ">"));
	glossary_add(&browser->glossary, glyph(canvas, "▸ before a name", "> before a name"),
		     "it is of the workload");
}

static void ask_for(struct browser *browser, struct thread_query workload)
{
	free((char *)browser->wanted_workload.cgroup);
	workload.cgroup = workload.cgroup ? xstrdup(workload.cgroup) : NULL;
	browser->wanted_workload = workload;
	browser->wants_workload = true;
	browser_say(browser, "Reading the samples again...");
}

static void take_process(void *process, const struct thread *thread)
{
	*(struct subject *)process = (struct subject){ SUBJECT_PROCESS, thread->latest->pid,
						       thread->latest->start_ticks };
}

/* A workload is no smaller than a process. */
static struct subject process_of(const struct browser *browser, struct subject task)
{
	const struct window whole = account_window(browser->view.account);
	struct selection selection = view_selection(&browser->view);
	struct subject process = task;

	threads_delimit_subject(selection.account, &task);
	selection.window = &whole;
	selection.filter = &(const struct cpuset){ 0 };
	selection.subject = &task;
	if (task.kind == SUBJECT_THREAD)
		threads_visit(&selection, THREADS_ACTIVE, take_process, &process);
	threads_delimit_subject(selection.account, &process);
	return process;
}

void workload_ask_for_selected(struct browser *browser)
{
	const struct row *row = table_view_current(browser_table(browser));
	const enum task_set tasks = browser->setup->given_workload->tasks;
	struct subject subject;

	if (browser->on_top == PANE_SUBJECT)
		subject = vec_last(&browser->subjects)->subject;
	else if (!row || !row->kind->get_subject(row, &subject))
		return;
	if (subject.kind == SUBJECT_CGROUP) {
		ask_for(browser, (struct thread_query){ subject.cgroup, .tasks = tasks });
	} else if (browser->setup->base) {
		browser_say(browser, "Each run has its own pids: with two inputs, pick a cgroup.");
	} else {
		subject = process_of(browser, subject);
		ask_for(browser,
			(struct thread_query){ NULL, subject.id, subject.from_ticks, tasks });
	}
}

void workload_ask_for_given(struct browser *browser)
{
	if (browser_offers(browser, browser_pane(browser)->type, ACT_GIVEN_WORKLOAD))
		ask_for(browser, *browser->setup->given_workload);
}

int workload_change(struct browser *browser, struct error *err)
{
	const struct account *account = browser->view.account;
	const uint64_t start_ns =
			       moment_in_run(account, moment_of(browser->view.window.from)).elapsed,
		       end_ns = moment_in_run(account, moment_of(browser->view.window.to)).elapsed;
	struct error refusal;
	int status;

	browser->wants_workload = false;
	browser_detach(browser);
	status = browser->setup->set_workload(browser->setup, &browser->wanted_workload, &refusal);
	if (browser_attach(browser, err) < 0)
		return -1;
	/* The timeline of `top` may now count from another sample. */
	if (browser->range.kind == RANGE_PICKED)
		browser_pick_time(browser, start_ns, end_ns);
	if (status < 0)
		browser_say(browser, "%s", refusal.text);
	else if (browser->report.verdict.kind == WORKLOAD_NONE)
		browser_say(browser, "There is no workload now.");
	else if (browser_offers(browser, browser_pane(browser)->type, ACT_GIVEN_WORKLOAD))
		browser_say(browser, "The workload is now %s. W undoes that.",
			    browser->report.verdict.name);
	else
		browser_say(browser, "The workload is %s.", browser->report.verdict.name);
	return 0;
}
