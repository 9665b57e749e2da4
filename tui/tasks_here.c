#include "tui/tasks_here.h"

#include "lib/human.h"
#include "parse/cgroup_path.h"

#define NAME_WIDTH 26
#define TIME_WIDTH 11
#define POLICY_WIDTH 17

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

static void draw_line(const struct canvas *canvas, int y, enum style style,
		      const char *const cells[5])
{
	const int policy_x = 1 + NAME_WIDTH + 2 * TIME_WIDTH + 2,
		  cgroup_x = policy_x + POLICY_WIDTH;

	draw_fitted(canvas, y, 1, NAME_WIDTH, style, cells[0]);
	draw_right(canvas, y, 1 + NAME_WIDTH + TIME_WIDTH, style, cells[1]);
	draw_right(canvas, y, 1 + NAME_WIDTH + 2 * TIME_WIDTH, style, cells[2]);
	draw_fitted(canvas, y, policy_x, MIN(POLICY_WIDTH - 1, canvas->width - policy_x), style,
		    cells[3]);
	if (cgroup_x + width_of("CGROUP") < canvas->width)
		draw_fitted(canvas, y, cgroup_x, canvas->width - cgroup_x - 1, style, cells[4]);
}

static char *time_of(const struct listed_thread *task, size_t counter)
{
	return xasprintf("%s%s", task->bounds >> counter & 1 ? ">=" : "",
			 human_time((double)task->counters[counter]).text);
}

static void draw_task(const struct canvas *canvas, int y, const struct thread_list *list,
		      const struct listed_thread *task)
{
	struct party party = { PARTY_THREAD, task->tid };
	AUTO_BUF struct buf name = { 0 }, policy = { 0 }, cgroup = { 0 };
	AUTO_FREE char *ran = time_of(task, CPU_RQ_CPU_TIME),
		       *waited = time_of(task, THREAD_WAIT_NS);

	snprintf(party.name, sizeof(party.name), "%s", list->names.at + task->name);
	party_put(&name, &party);
	if (task->policy != POLICY_UNKNOWN)
		policy_put(&policy, task->policy, task->priority);
	if (task->cgroup)
		cgroup_put_short_name(&cgroup, task->cgroup);
	draw_line(canvas, y, STYLE_PLAIN,
		  (const char *[]){ buf_str(&name), ran, waited, buf_str(&policy),
				    buf_str(&cgroup) });
}

int draw_tasks_here(struct browser *browser, const struct canvas *canvas, const struct scope *scope,
		    int lines)
{
	const struct thread_list *list = browser_tasks(browser);
	VEC(const struct listed_thread *) here = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	int shown;

	scope_cpuset(scope, &cpus);
	vec_for_each(task, &list->all)
		if (task->cpu < MAX_CPUS ? cpuset_has(&cpus, task->cpu)
					 : cpuset_intersects(&cpus, &task->allowed->cpus))
			*vec_add(&here) = task;
	vec_sort(&here, most_runnable_first);
	shown = MAX(MIN((int)here.len, lines - 1), 0);
	if (shown)
		draw_line(canvas, canvas->top, STYLE_TITLE,
			  (const char *[]){ here.at[0]->cpu >= MAX_CPUS ? "THREADS ALLOWED HERE"
									: "THREADS HERE, sampled",
					    "RAN", "WAITED", "POLICY", "CGROUP" });
	for (int i = 0; i < shown; i++)
		draw_task(canvas, canvas->top + 1 + i, list, here.at[i]);
	vec_free(&here);
	return shown ? shown + 1 : 0;
}
