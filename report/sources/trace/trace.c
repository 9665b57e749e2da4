#include "report/sources/trace/trace.h"

#include "lib/clock.h"
#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/sources/trace/book.h"

void trace_add_histograms(struct histogram *sum, const struct account *account,
			  const struct window *window, const uint32_t *cpus, size_t count)
{
	const struct trace_state *state = trace_state(account);
	const uint64_t from = cells_get(window->from, CELL_INTERVALS),
		       to = cells_get(window->to, CELL_INTERVALS);
	struct cached_window *cached =
		state->cache_size ? &state->cache[(from + 2 * to) % state->cache_size] : NULL;

	if (cached && (cached->from != from || cached->to != to)) {
		histograms_free(&cached->by_cpu);
		histograms_sum(&cached->by_cpu, &state->histograms, window);
		cached->from = from;
		cached->to = to;
	}
	for (size_t i = 0; cached && i < count; i++)
		histogram_merge(sum, histograms_get(&cached->by_cpu, cpus[i]));
}

struct worst_search {
	struct long_waits *waits;
	const struct cpuset *cpus;
	size_t most;
	const struct waiter_filter *filter; /* NULL for any thread */
	uint64_t least_ns;		    /* a shorter wait cannot be among them */
};

static int longest_first(const void *left, const void *right)
{
	const struct long_wait *a = left, *b = right;

	if (a->wait_ns != b->wait_ns)
		return COMPARE(b->wait_ns, a->wait_ns);
	return a->is_open != b->is_open ? COMPARE(a->is_open, b->is_open)
					: COMPARE(a->start_ns, b->start_ns);
}

/* A wait is listed by each sample that finds it open, and again when it ends. */
static void keep_longest(struct long_waits *waits, size_t most)
{
	AUTO_MAP struct map seen = { 0 };
	size_t kept = 0;

	vec_sort(waits, longest_first);
	vec_for_each(wait, waits) {
		const uint64_t key = wait->tid ? wait->number << 32 | wait->tid : wait->start_ns;

		if (kept < most && !(wait->is_open && map_get(&seen, key)))
			waits->at[kept++] = *wait;
		map_put(&seen, key, 1);
	}
	waits->len = kept;
}

static bool passes(const struct waiter_filter *filter, const struct long_wait *wait)
{
	if (filter->cgroup && wait->cgroup && !cgroup_is_within(wait->cgroup, filter->cgroup))
		return false;
	if (wait->start_ns < filter->from_ns ||
	    (filter->until_ns && wait->start_ns >= filter->until_ns))
		return false;
	return wait->pid && map_get(filter->pid_by_tid, wait->tid) == wait->pid;
}

static bool is_wanted(const struct worst_search *search, const struct long_wait *wait)
{
	if (wait->wait_ns < search->least_ns)
		return false;
	if (search->filter && !passes(search->filter, wait))
		return false;
	return cpuset_empty(search->cpus) || cpuset_has(search->cpus, wait->cpu);
}

static void trim(struct worst_search *search)
{
	keep_longest(search->waits, search->most);
	if (search->waits->len == search->most)
		search->least_ns = vec_last(search->waits)->wait_ns;
}

static void add_waits(void *context, struct substr record, bool is_last)
{
	const struct long_wait *waits = (const void *)record.at;
	struct worst_search *search = context;

	for (size_t i = 0; i < record.len / sizeof(*waits); i++) {
		if (is_wanted(search, &waits[i]))
			*vec_add(search->waits) = waits[i];
		if (search->waits->len > 4 * search->most)
			trim(search);
	}
	if (is_last)
		trim(search);
}

void trace_list_worst(struct long_waits *waits, const struct selection *selection,
		      const struct waiter_filter *filter, size_t most)
{
	interval_log_visit(&trace_state(selection->account)->worst, selection->window, add_waits,
			   &(struct worst_search){ waits, selection->filter, most, filter });
}

struct moment trace_moment(const struct selection *selection, uint64_t monotonic_ns)
{
	struct moment moment = moment_of(selection->window->to);
	const uint64_t by_clocks_ns =
		minus_or_zero(moment.clocks[CLOCK_KIND_MONOTONIC], monotonic_ns);
	/* A wait can have begun before the first sample that was read. */
	const uint64_t ago_ns = MIN(by_clocks_ns, moment.elapsed);

	moment.jiffies = moment.elapsed ? (uint64_t)MIN((double)moment.jiffies *
								(double)(moment.elapsed - ago_ns) /
								(double)moment.elapsed,
							0x1p63)
					: 0;
	moment.elapsed -= ago_ns;
	for (enum clock_kind kind = CLOCK_KIND_WALL; kind < NR_CLOCK_KINDS; kind++)
		moment.clocks[kind] = minus_or_zero(moment.clocks[kind], by_clocks_ns);
	return moment;
}

struct move_search {
	struct moves *moves;
	const struct selection *selection;
	bool by_pair;
	struct map by_key;
};

static void add_moves(void *context, struct substr record, bool is_last)
{
	const struct logged_move *moves = (const void *)record.at;
	struct move_search *search = context;
	const struct selection *selection = search->selection;

	(void)is_last;
	for (const struct logged_move *move = moves; move < moves + record.len / sizeof(*moves);
	     move++) {
		const uint64_t key = search->by_pair ? (uint64_t)move->from << 16 | move->to
						     : (uint64_t)move->level << 16 | move->cause;
		struct logged_move *sum;

		if ((!cpuset_empty(selection->filter) &&
		     !cpuset_has(selection->filter, move->to)) ||
		    (selection->level != ALL_LEVELS && selection->level != move->level))
			continue;
		sum = vec_by_key(search->moves, &search->by_key, key);
		*sum = (struct logged_move){ move->from, move->to, move->cause, move->level,
					     sum->count + move->count };
	}
}

void trace_list_moves(struct moves *moves, const struct selection *selection, bool by_pair)
{
	struct move_search search = { moves, selection, by_pair };

	interval_log_visit(&trace_state(selection->account)->moves, selection->window, add_moves,
			   &search);
	map_free(&search.by_key);
}

void trace_note_absence(const struct selection *selection, struct notes *notes)
{
	if (!account_is_traced(selection->account))
		notes_add(notes, "not-traced", NULL,
			  "This input has no trace: 'record --trace' makes one.");
}

void trace_note_worst(const struct selection *selection, struct notes *notes)
{
	trace_note_absence(selection, notes);
	if (account_is_traced(selection->account))
		notes_add(notes, "worst-kept", NULL,
			  "Each interval keeps its ten longest waits, the workload's ten, and each "
			  "CPU's longest. So only the first ten here are surely the longest.");
}

static void note_losses(const struct selection *selection, struct notes *notes)
{
	static const char *const effects[NR_LOSSES][2] = {
		[LOST_WAITS] = { "waits",
				 "their sums are lower bounds, and percentiles are absent" },
		[LOST_THREADS] = { "records of threads",
				   "the counts of threads, processes and cgroups are lower bounds. "
				   "A smaller -I loses fewer" },
		[LOST_WORST] = { "long waits",
				 "the list of the worst may lack some. A smaller -I loses fewer" },
		[LOST_MOVES] = { "migrations",
				 "their counts are lower bounds. A smaller -I loses fewer" },
		[LOST_BALANCING] = { "calls of the balancer", "balance_ns is a lower bound" },
		[LOST_DECISIONS] = { "attempts and refusals", "their counts are lower bounds. They "
							      "need kernel.sched_schedstats at 1" },
		[LOST_REFUSED] = { "names of refused tasks", "each process's refusals are a lower "
							     "bound. A smaller -I loses fewer" },
		[LOST_PLACEMENTS] = { "wake-ups", "their placements are lower bounds" },
	};
	const uint64_t damaged = account_is_traced(selection->account)
					 ? window_cell(selection->window,
						       trace_state(selection->account)->damage_cell)
					 : 0;

	if (damaged)
		notes_add(notes, "trace-lost", NULL,
			  "The file lacks a part of the trace, so its sums are lower bounds, and "
			  "percentiles are absent.");
	for (enum loss loss = 0; loss < NR_LOSSES; loss++) {
		const uint64_t count =
			trace_losses(selection->account, selection->window, loss) - damaged;

		if (count)
			notes_add(notes, "trace-lost", NULL,
				  "The trace lost at least %s of its %s, so %s.",
				  human_count(count).text, effects[loss][0], effects[loss][1]);
	}
}

static const struct note_help note_helps[] = {
	{ "not-traced", "The worst waits and the migrations come only from 'record --trace'." },
	{ "worst-kept",
	  "A recording has each interval's ten longest waits of 10 us or more, the ten of the "
	  "workload that was recorded, and each CPU's longest if it took 1 ms. So the list has the "
	  "ten longest of any stretch, and after those it may have gaps. With -C, only the first "
	  "is sure. With another --cgroup than was recorded, none is." },
	{ "trace-lost", "The kernel skipped a BPF program, a buffer or table was full before the "
			"next sample, or a sample is damaged. "
			"Before Linux 6.4, a trace from within a PID namespace also loses the "
			"waits of older tasks outside it." },
	{ "balancing-untimed", "Timing the balancer takes a probe on sched_balance_rq(), which "
			       "needs a kernel with function tracing. "
			       "Attaching it blocks while a real-time task holds a CPU, so the "
			       "recorder then goes on without it." },
	{ "probe-missing",
	  "Each probe of --decisions is on a function of the scheduler. A compiler may have "
	  "inlined "
	  "it, the kernel may allow no such probe, and attaching one blocks while a real-time task "
	  "holds a CPU. The recorder then goes on without it." },
	{ "outcomes-from-counters",
	  "/proc/schedstat counts an attempt whose candidates were all pinned as balanced: as "
	  "no-busiest-group, or with those that were not this CPU's turn. It gives no reason for a "
	  "failure. 'record --decisions' tells them all apart." },
	{ 0 },
};

const struct source_analyser trace_analyser = {
	.open = trace_open,
	.book = trace_book,
	.add_notes[NOTES_GAPS] = note_losses,
	.note_helps = note_helps,
};
