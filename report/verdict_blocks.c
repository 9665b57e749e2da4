#include "report/verdict_blocks.h"

#include "lib/human.h"
#include "report/findings/wasted.h"
#include "report/sources/threads/threads.h"

#define MOST_ROWS 5
#define LEAST_ROW_SHARE 0.02
#define LABEL_WIDTH 44
/* A thread that ran for this share of its time is worth profiling. */
#define BUSY_SHARE 0.5

static const char *amount_mark(const struct workload_verdict *verdict)
{
	return verdict->is_estimate ? "about " : verdict->is_bound ? "at least " : "";
}

static void put_headline(struct buf *out, const struct workload_verdict *verdict,
			 const struct view *view)
{
	const struct human waited = human_time((double)verdict->waiting.wait_ns);
	const struct human longest = human_time((double)verdict->longest_ns);

	buf_puts(out, verdict->name);
	if (verdict->kind == WORKLOAD_UNKNOWN) {
		buf_puts(out, " may have waited for a CPU: it has tasks that are too brief to be "
			      "sampled. 'record --trace' sees them.");
		return;
	}
	buf_puts(out, verdict->kind == WORKLOAD_DELAYED ? " waited for " : " was not held up for ");
	if (cpuset_empty(&view->query->cpus))
		buf_puts(out, "a CPU");
	else
		cpuset_put_phrase(out, &view->query->cpus);
	if (verdict->kind == WORKLOAD_DELAYED) {
		buf_printf(out, " for %s%s", amount_mark(verdict), waited.text);
		if (verdict->bursts)
			buf_printf(out, ", mostly in %s burst%s",
				   verdict->bursts == 1 ? "one" : human_count(verdict->bursts).text,
				   plural(verdict->bursts));
		if (verdict->longest_ns)
			buf_printf(out, "; %s at the longest", longest.text);
	} else if (!verdict->threads) {
		buf_puts(out, ": none of its threads was seen to run or wait");
	} else if (!verdict->waiting.wait_ns && !verdict->is_bound) {
		buf_puts(out, ": it never waited");
	} else if (verdict->longest_ns) {
		buf_printf(out, ": no wait was longer than %s", longest.text);
	} else {
		buf_printf(out, ": it %s %s in all",
			   verdict->is_bound ? "was seen to wait" : "waited", waited.text);
	}
	buf_putc(out, '.');
}

static void put_shares(struct buf *out, const struct workload_verdict *verdict)
{
	const double all_ns = (double)(verdict->ran_ns + verdict->wait_ns + verdict->asleep_ns);
	const bool is_one = verdict->threads == 1;

	buf_printf(out, "Its %s %s thread%s ran %s of %s time, waited %s%s and slept %s%s.",
		   is_one ? "one" : human_count(verdict->threads).text,
		   verdict->unseen_ns ? "sampled" : "active", plural(verdict->threads),
		   human_percent(100 * (double)verdict->ran_ns / all_ns).text,
		   is_one ? "its" : "their", verdict->had_open_waits ? "at least " : "",
		   human_percent(100 * (double)verdict->wait_ns / all_ns).text,
		   verdict->had_open_waits ? "at most " : "",
		   human_percent(100 * (double)verdict->asleep_ns / all_ns).text);
	if (verdict->unseen_ns)
		buf_printf(out, " Sampling missed %s of its %s on CPUs.",
			   human_time((double)verdict->unseen_ns).text,
			   human_time((double)(verdict->unseen_ns + verdict->ran_ns)).text);
}

static void put_next_tool(struct buf *out, const struct workload_verdict *verdict)
{
	const bool is_busy =
		verdict->busiest_share >= BUSY_SHARE || verdict->unseen_ns > verdict->ran_ns;

	buf_printf(out, "It is not the scheduler. To see %s: %s",
		   is_busy ? "what it ran" : "what it slept on",
		   is_busy ? "perf record -g" : "offcputime");
	if (verdict->busiest_pid && (is_busy || verdict->is_one_process))
		buf_printf(out, " -p %u", verdict->busiest_pid);
	else if (!is_busy)
		buf_puts(out, " -u");
}

static void add_line(struct document *document, struct buf *text)
{
	document_add_item(document, BLOCK_VERDICT, "")->text = buf_take(text);
}

/* A row of the table BEHIND. */
struct behind {
	char *label;
	double ns;
	enum wait_cause cause;
};

struct behinds {
	struct behind *at;
	size_t len, cap;
	struct map by_label;
};

static void add_behind(struct behinds *rows, const char *label, double ns, enum wait_cause cause)
{
	struct behind *row =
		vec_by_key(rows, &rows->by_label, hash_bytes(HASH_START, label, strlen(label)));

	row->label = row->label ? row->label : xstrdup(label);
	row->cause = ns > row->ns ? cause : row->cause;
	row->ns += ns;
}

static void add_thread_cgroup(void *cgroups, const struct thread *thread)
{
	map_put(cgroups, (uintptr_t)thread->latest->cgroup, 1);
}

/* A neighbour is named by its cgroup, unless that is the root or has a thread of the workload. */
static void put_holder(struct buf *out, const struct party *holder, enum wait_cause cause,
		       const struct map *own_cgroups)
{
	if (cause == CAUSE_QUOTA)
		buf_printf(out, "the quota of %s", holder->name);
	else if (cause == CAUSE_NEIGHBOUR && holder->cgroup && holder->cgroup[1] &&
		 !map_get(own_cgroups, (uintptr_t)holder->cgroup))
		buf_puts(out, party_of_cgroup(holder->cgroup).name);
	else
		party_put_with_policy(out, holder);
}

static int longest_first(const void *left, const void *right)
{
	const struct behind *a = left, *b = right;

	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : strcmp(a->label, b->label);
}

static const struct {
	const char *label;
	bool names_holders;
	const char *of_machine; /* if the label differs where there is no workload */
} causes[NR_CAUSES] = {
	[CAUSE_QUOTA] = { "a quota that is not in view", true },
	[CAUSE_BUDGET] = { "its real-time or deadline budget",
			   .of_machine = "a real-time or deadline budget" },
	[CAUSE_INTERRUPT] = { "interrupts or the host" },
	[CAUSE_OWN] = { "its own threads", .of_machine = "threads of the same process" },
	[CAUSE_REAL_TIME] = { "unnamed real-time tasks", true },
	[CAUSE_KERNEL] = { "kernel threads" },
	[CAUSE_NEIGHBOUR] = { "unnamed tasks", true },
	[CAUSE_IDLE] = { "a CPU leaving idle" },
	[CAUSE_UNKNOWN] = { "unknown" },
};

const char *cause_label(enum wait_cause cause, bool is_of_workload)
{
	return causes[cause].of_machine && !is_of_workload ? causes[cause].of_machine
							   : causes[cause].label;
}

static void list_behind(struct behinds *rows, const struct view *view,
			const struct breakdown *waiting)
{
	struct selection selection = view_selection(view);
	AUTO_MAP struct map own_cgroups = { 0 };
	AUTO_BUF struct buf label = { 0 };

	selection.all_tasks = false;
	if (waiting->is_of_workload)
		threads_visit(&selection, THREADS_LISTED, add_thread_cgroup, &own_cgroups);
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		double left_ns = (double)waiting->causes[cause];

		for (size_t i = 0;
		     causes[cause].names_holders && i < waiting->holders[cause].all.len; i++) {
			const struct party *holder = &waiting->holders[cause].all.at[i];

			label.len = 0;
			put_holder(&label, holder, cause, &own_cgroups);
			add_behind(rows, buf_str(&label), holder->amount, cause);
			left_ns -= holder->amount;
		}
		add_behind(rows, cause_label(cause, waiting->is_of_workload), left_ns, cause);
	}
	vec_sort(rows, longest_first);
}

const char *breakdown_mark(const struct breakdown *waiting)
{
	return waiting->basis != BASIS_MEASURED ? "~" : waiting->is_bound ? ">=" : "";
}

static void add_row(struct document *document, const struct breakdown *waiting,
		    const struct behind *row)
{
	struct block *block = vec_last(&document->blocks);
	struct grid *grid = &block->grid;
	AUTO_BUF struct buf safe = { 0 };

	*vec_add(&block->parts) =
		(struct cause_share){ row->cause, row->ns / (double)waiting->wait_ns };
	text_put_safe(&safe, row->label, document->ascii);
	text_shorten(&safe, 0, LABEL_WIDTH);
	grid_add_left(grid, TEXT_PLAIN, substr_of_buf(&safe));
	grid_printf(grid, TEXT_PLAIN, "%s%s", breakdown_mark(waiting), human_time(row->ns).text);
	grid_printf(grid, TEXT_PLAIN, "%s",
		    human_percent(100 * row->ns / (double)waiting->wait_ns).text);
	grid_end_row(grid);
}

void document_add_behind(struct document *document, const struct view *view,
			 const struct breakdown *waiting)
{
	struct grid *grid = &document_add(document, BLOCK_BEHIND)->grid;
	const double least_ns = LEAST_ROW_SHARE * (double)waiting->wait_ns;
	struct behinds rows = { 0 };
	double rest_ns = 0;

	grid_add_left(grid, TEXT_BOLD, substr_of("BEHIND"));
	grid_add(grid, TEXT_BOLD, substr_of("WAITED"));
	grid_add(grid, TEXT_BOLD, substr_of("SHARE"));
	grid_end_row(grid);
	list_behind(&rows, view, waiting);
	vec_for_each(row, &rows) {
		if (row == rows.at || (row < rows.at + MOST_ROWS - 1 && row->ns >= least_ns))
			add_row(document, waiting, row);
		else
			rest_ns += row->ns;
		free(row->label);
	}
	if (rest_ns >= least_ns / 4)
		add_row(document, waiting,
			&(struct behind){ (char[]){ "the rest" }, rest_ns, CAUSE_UNKNOWN });
	vec_free(&rows);
	map_free(&rows.by_label);
}

void document_add_verdict_lines(struct document *document, const struct report *report)
{
	const struct workload_verdict *verdict = &report->verdict;
	struct buf text = { 0 };

	if (!cpuset_empty(&report->quiet.cpus)) {
		quiet_put(&text, &report->quiet, report->view);
		add_line(document, &text);
	}
	if (verdict->kind == WORKLOAD_NONE)
		return;
	put_headline(&text, verdict, report->view);
	add_line(document, &text);
	if (verdict->ran_ns || verdict->wait_ns) {
		put_shares(&text, verdict);
		add_line(document, &text);
	}
	if (verdict->kind == WORKLOAD_NOT_DELAYED && !verdict->has_findings && verdict->threads &&
	    cpuset_empty(&report->view->query->cpus)) {
		put_next_tool(&text, verdict);
		add_line(document, &text);
	}
	if (verdict->kind == WORKLOAD_DELAYED && !verdict->has_findings &&
	    !much_wasted_note(&report->notes)) {
		buf_puts(&text, 2 * verdict->waiting.causes[CAUSE_OWN] > verdict->waiting.wait_ns
					? "They mostly wait for each other: run fewer at once, or "
					  "give them more CPUs."
					: "No one cause is large enough for a finding.");
		add_line(document, &text);
	}
}

void document_add_verdict(struct document *document, const struct report *report)
{
	const struct workload_verdict *verdict = &report->verdict;

	document_add_verdict_lines(document, report);
	if (verdict->kind == WORKLOAD_DELAYED && verdict->waiting.wait_ns)
		document_add_behind(document, report->view, &verdict->waiting);
}
