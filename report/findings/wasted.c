#include "report/findings/wasted.h"

#include "lib/human.h"
#include "report/findings/balancer_cause.h"
#include "report/findings/limits.h"
#include "report/findings/remedies/placement.h"
#include "report/sources/schedstat/book.h"

struct waste {
	double wasted_ns, wait_ns;
};

struct search {
	const char *cgroup;
	struct party_tally *threads;
	struct waste of_workload;
};

static void add_thread(void *context, const struct thread *thread)
{
	const double ns = (double)thread->counters[THREAD_WASTED_NS];
	struct search *search = context;

	if (ns > 0)
		party_tally_add(search->threads, party_of_thread(thread->latest, search->cgroup),
				ns);
	if (thread->in_workload) {
		search->of_workload.wasted_ns += ns;
		search->of_workload.wait_ns += (double)thread->counters[THREAD_WAIT_NS];
	}
}

static struct waste search_threads(struct party_tally *threads, const struct view *view)
{
	const struct selection selection = view_selection(view);
	struct search search = { view->cgroup, threads };

	threads_visit(&selection, THREADS_ACTIVE, add_thread, &search);
	party_tally_rank(threads);
	threads->all.len = party_tally_count(threads);
	return search.of_workload;
}

void tally_wasted(struct party_tally *threads, const struct view *view)
{
	search_threads(threads, view);
}

static bool is_much(struct waste waste)
{
	return waste.wasted_ns >= WORKLOAD_LEAST_MS * NS_PER_MS &&
	       waste.wasted_ns >= MUCH_WASTED * waste.wait_ns;
}

static void put_cause(struct buf *out, const struct scope *queued, const struct parties *waiters)
{
	struct finding finding = { 0 };

	if (!conclude_on_waste(&finding, queued, waiters)) {
		put_what_is_known(out, queued);
		return;
	}
	if (!cpuset_empty(&finding.barred) && waiters->len)
		advise_allowing(&finding.remedy, queued->account, waiters, &finding.barred);
	buf_printf(out, " Measured cause: %s%s%s", buf_str(&finding.cause),
		   finding.remedy.advice.len ? " " : "", buf_str(&finding.remedy.advice));
	finding_free(&finding);
}

/* A later finding may not be on the screen. */
static bool has_cause(const struct findings *findings)
{
	return findings->len && findings->at[0].explains_waste;
}

void note_much_wasted(const struct view *view, const struct findings *findings, struct notes *notes)
{
	const struct account *account = view->account;
	const struct scope total = view_total(view);
	const struct waste of_cpus = {
		traced_count(&total, trace_counter(account, TRACE_WASTED_NS)),
		traced_count(&total, waiting_counters(account)[THREAD_WAIT_NS]),
	};
	AUTO_TALLY struct party_tally threads = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct scope worst;
	struct waste waste;
	bool is_of_workload;

	if (!(of_cpus.wasted_ns >= WORKLOAD_LEAST_MS * NS_PER_MS))
		return;
	waste = search_threads(&threads, view);
	/* With -C, a thread's sums have its time on other CPUs too. */
	is_of_workload = is_much(waste) && cpuset_empty(&view->query->cpus);
	waste = is_of_workload ? waste : of_cpus;
	if (!is_much(waste))
		return;
	buf_printf(&text,
		   "For at least %s of %s %s of waiting, a CPU that the task may use was idle",
		   human_time(waste.wasted_ns).text, is_of_workload ? "the workload's" : "all",
		   human_time(waste.wait_ns).text);
	worst = scope_at_level(&total, level_of_waste(&total, &(const struct cpuset){ 0 }));
	if (worst.level == NO_LEVEL) {
		buf_puts(&text, ", but no domain joins it to the task's.");
	} else {
		buf_puts(&text, ", most of all across ");
		level_put_name(&text, &account->levels.at[worst.level]);
		buf_putc(&text, '.');
		if (!has_cause(findings) && view_shows_level(view, worst.level) &&
		    !window_cell(&view->window, schedstat_state(account)->sched_ext_cell))
			put_cause(&text, &worst, &threads.all);
	}
	notes_add(notes, WASTED_NOTE, NULL, "%s", buf_str(&text));
}

const struct note *much_wasted_note(const struct notes *notes)
{
	vec_for_each(note, notes)
		if (streq(note->code, WASTED_NOTE))
			return note;
	return NULL;
}
