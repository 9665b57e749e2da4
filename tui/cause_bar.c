#include "tui/cause_bar.h"

#include "lib/human.h"
#include "report/sources/threads/book.h"
#include "report/waiting/waiting.h"

/* A bar is faint if its tasks waited for less than this share of the time. */
#define FAINT_SHARE 0.01

static const struct term causes[NR_CAUSES] = {
	[CAUSE_QUOTA] = { "q quota", "a quota on its cgroup, or above it, held the task" },
	[CAUSE_BUDGET] = { "b budget", "real-time throttling, or its deadline runtime, held it" },
	[CAUSE_INTERRUPT] = { "i interrupt", "interrupts or the hypervisor had the CPU" },
	[CAUSE_OWN] = { "o own", "a thread of its process ran; or both are of the workload" },
	[CAUSE_REAL_TIME] = { "r real-time", "another real-time or deadline task ran" },
	[CAUSE_KERNEL] = { "k kernel", "a kernel thread ran" },
	[CAUSE_NEIGHBOUR] = { "n neighbour", "a task of another process ran" },
	[CAUSE_IDLE] = { "_ idle", "the CPU was leaving idle" },
	[CAUSE_UNKNOWN] = { "? unknown", "the input does not say what the task waited behind" },
};

int draw_cause(struct browser *browser, const struct canvas *canvas, int y, int x,
	       enum wait_cause cause, bool is_faint)
{
	if (y < canvas->bottom)
		glossary_add(&browser->glossary, causes[cause].name, causes[cause].help);
	return draw_substr(canvas, y, x, (is_faint ? STYLE_CAUSE : STYLE_SOLID_CAUSE) + cause,
			   (struct substr){ causes[cause].name, 1 });
}

/* Gives their sum. */
static double read_causes(const struct scope *scope, double *ns)
{
	const struct counter *counters = &waiting_counters(scope->account)[THREAD_CAUSES];
	double sum_ns = 0;

	for (size_t cause = 0; cause < NR_CAUSES; cause++)
		sum_ns += ns[cause] = (double)scope_sum(scope, counters[cause]).total;
	return sum_ns;
}

/* Each cell goes to the cause that is then furthest short of its share. */
static void share_cells(const double *ns, double sum_ns, int width, int *cells)
{
	for (int i = 0; i < width && sum_ns > 0; i++) {
		size_t shortest = 0;

		for (size_t cause = 0; cause < NR_CAUSES; cause++)
			if (width * ns[cause] / sum_ns - cells[cause] >
			    width * ns[shortest] / sum_ns - cells[shortest])
				shortest = cause;
		cells[shortest]++;
	}
}

uint32_t draw_cause_bar(struct browser *browser, const struct canvas *canvas, int y, int x,
			int width, const struct scope *scope)
{
	double ns[NR_CAUSES];
	const double sum_ns = read_causes(scope, ns);
	const bool is_faint = sum_ns < FAINT_SHARE * scope_seconds(scope) * NS_PER_SECOND;
	int cells[NR_CAUSES] = { 0 };
	uint32_t drawn = 0;

	share_cells(ns, sum_ns, width, cells);
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		for (int i = 0; i < cells[cause]; i++)
			x = draw_cause(browser, canvas, y, x, cause, is_faint);
		drawn |= (uint32_t)(cells[cause] > 0) << cause;
	}
	return drawn;
}

void put_main_cause(struct buf *out, const struct scope *scope)
{
	double ns[NR_CAUSES];
	const double sum_ns = read_causes(scope, ns);
	enum wait_cause largest = 0;

	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++)
		largest = ns[cause] > ns[largest] ? cause : largest;
	if (sum_ns > 0)
		buf_printf(out, "%s %s", wait_cause_names[largest],
			   human_percent(100 * ns[largest] / sum_ns).text);
}

void draw_cause_key(struct browser *browser, const struct canvas *canvas, int y, uint32_t shown)
{
	int x = 1;

	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		if (!(shown >> cause & 1) || x + width_of(causes[cause].name) > canvas->width)
			continue;
		x = draw_cause(browser, canvas, y, x, cause, false);
		x = draw_text(canvas, y, x + 1, STYLE_DIM, wait_cause_names[cause]) + 2;
	}
}
