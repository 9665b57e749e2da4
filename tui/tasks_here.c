#include "tui/tasks_here.h"

#include "lib/human.h"
#include "parse/cgroup_path.h"

#define MOST_NAME_WIDTH 34
#define TIME_WIDTH 11

static uint64_t runnable_ns(const struct listed_thread *thread)
{
	return thread->counters[CPU_RQ_CPU_TIME] + thread->counters[THREAD_WAIT_NS];
}

static int most_runnable_first(const void *left, const void *right)
{
	const struct listed_thread *a = *(const struct listed_thread *const *)left,
				   *b = *(const struct listed_thread *const *)right;
	const int order = COMPARE(runnable_ns(b), runnable_ns(a));

	return order ? order : COMPARE(a->number, b->number);
}

struct widths {
	int name, policy;
};

static void draw_line(const struct canvas *canvas, int y, struct widths widths, enum style style,
		      const char *const cells[5])
{
	int x = 1 + widths.name + 2 * TIME_WIDTH + 2;

	draw_name(canvas, y, 1, widths.name, style, cells[0]);
	draw_right(canvas, y, 1 + widths.name + TIME_WIDTH, style, cells[1]);
	draw_right(canvas, y, 1 + widths.name + 2 * TIME_WIDTH, style, cells[2]);
	draw_fitted(canvas, y, x, MIN(widths.policy - 1, canvas->width - x), style, cells[3]);
	x += widths.policy;
	if (x + width_of("CGROUP") < canvas->width)
		draw_name(canvas, y, x, canvas->width - x, style, cells[4]);
}

static char *time_of(const struct listed_thread *task, size_t counter)
{
	return xasprintf("%s%s", task->bounds >> counter & 1 ? ">=" : "",
			 human_time((double)task->counters[counter]).text);
}

static void put_policy(struct buf *out, const struct listed_thread *task)
{
	out->len = 0;
	if (task->policy != POLICY_UNKNOWN)
		policy_put(out, task->policy, task->priority);
}

static void draw_task(const struct canvas *canvas, int y, struct widths widths,
		      const struct thread_list *list, const struct listed_thread *task)
{
	struct party party = { PARTY_THREAD, task->tid };
	AUTO_BUF struct buf name = { 0 }, policy = { 0 }, cgroup = { 0 };
	AUTO_FREE char *ran = time_of(task, CPU_RQ_CPU_TIME),
		       *waited = time_of(task, THREAD_WAIT_NS);

	snprintf(party.name, sizeof(party.name), "%s", list->names.at + task->name);
	party_put(&name, &party);
	put_policy(&policy, task);
	if (task->cgroup)
		cgroup_put_short_name(&cgroup, task->cgroup);
	draw_line(canvas, y, widths, STYLE_PLAIN,
		  (const char *[]){ buf_str(&name), ran, waited, buf_str(&policy),
				    buf_str(&cgroup) });
}

static const char *heading_of(struct browser *browser, const struct listed_thread *first)
{
	if (first->cpu >= MAX_CPUS)
		return browser->setup->base ? "ALLOWED HERE, B's last run" : "THREADS ALLOWED HERE";
	glossary_add(&browser->glossary, "THREADS HERE",
		     "those that were on these CPUs at their last sample. Their times are totals, "
		     "on any CPU.");
	return browser->setup->base ? "THREADS HERE, B's last run" : "THREADS HERE";
}

int draw_tasks_here(struct browser *browser, const struct canvas *canvas, const struct scope *scope,
		    int lines)
{
	VEC(const struct listed_thread *) here = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	AUTO_BUF struct buf policy = { 0 };
	const struct thread_list *list;
	struct widths widths = { .policy = width_of("POLICY  ") };
	const char *heading;
	int shown;

	if (lines < 2)
		return 0;
	list = browser_tasks(browser);
	scope_cpuset(scope, &cpus);
	vec_for_each(task, &list->all)
		if (task->cpu < MAX_CPUS ? cpuset_has(&cpus, task->cpu)
					 : cpuset_intersects(&cpus, &task->allowed->cpus))
			*vec_add(&here) = task;
	vec_sort(&here, most_runnable_first);
	shown = MAX(MIN((int)here.len, lines - 1), 0);
	heading = shown ? heading_of(browser, here.at[0]) : "";
	widths.name = width_of(heading);
	for (int i = 0; i < shown; i++) {
		put_policy(&policy, here.at[i]);
		widths.policy = MAX(widths.policy, (int)policy.len + 2);
		widths.name = MAX(widths.name, width_of(list->names.at + here.at[i]->name) +
						       snprintf(NULL, 0, "/%u", here.at[i]->tid));
	}
	widths.name = MIN(widths.name, MIN(MOST_NAME_WIDTH, canvas->width / 3));
	if (shown)
		draw_line(canvas, canvas->top, widths, STYLE_TITLE,
			  (const char *[]){ heading, "RAN", "WAITED", policy.len ? "POLICY" : "",
					    here.at[0]->cgroup ? "CGROUP" : "" });
	for (int i = 0; i < shown; i++)
		draw_task(canvas, canvas->top + 1 + i, widths, list, here.at[i]);
	vec_free(&here);
	return shown ? shown + 1 : 0;
}
