#include "tui/tasks_here.h"

#include "lib/human.h"
#include "parse/cgroup_path.h"

#define NAME_WIDTH 26
#define TIME_WIDTH 11
#define POLICY_WIDTH 17

static int most_runnable_first(const void *left, const void *right)
{
	const struct task_activity *a = *(const struct task_activity *const *)left,
				   *b = *(const struct task_activity *const *)right;
	const int order = COMPARE(b->ran_ns + b->wait_ns, a->ran_ns + a->wait_ns);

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

static void draw_task(const struct canvas *canvas, int y, const struct task_activity *task)
{
	const struct party party = party_of_thread(task, 0);
	AUTO_BUF struct buf name = { 0 }, policy = { 0 }, cgroup = { 0 };
	const char *const mark = task->is_bound ? ">=" : "";
	AUTO_FREE char *ran = xasprintf("%s%s", mark, human_time(task->ran_ns).text);
	AUTO_FREE char *waited = xasprintf("%s%s", mark, human_time(task->wait_ns).text);

	party_put(&name, &party);
	if (task->threads > 1)
		buf_printf(&name, " +%zu", task->threads - 1);
	if (task->cpu != NO_CPU)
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
	VEC(const struct task_activity *) here = { 0 };
	AUTO_CPUSET struct cpuset cpus = { 0 };
	int shown;

	scope_cpuset(scope, &cpus);
	vec_for_each(task, browser_tasks(browser))
		if (task_is_on(task, &cpus))
			*vec_add(&here) = task;
	vec_sort(&here, most_runnable_first);
	shown = MAX(MIN((int)here.len, lines - 1), 0);
	if (shown)
		draw_line(canvas, canvas->top, STYLE_TITLE,
			  (const char *[]){ here.at[0]->cpu == NO_CPU ? "THREADS ALLOWED HERE"
								      : "THREADS HERE, sampled",
					    "RAN", "WAITED", "POLICY", "CGROUP" });
	for (int i = 0; i < shown; i++)
		draw_task(canvas, canvas->top + 1 + i, here.at[i]);
	vec_free(&here);
	return shown ? shown + 1 : 0;
}
