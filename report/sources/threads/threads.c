#include "report/sources/threads/threads.h"

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/sources/schedstat/state.h"
#include "report/sources/threads/book.h"
#include "report/sources/threads/state.h"

const char *selection_workload_cgroup(const struct selection *selection)
{
	return selection->cgroup ? selection->cgroup : run_tasks(selection->account->info)->cgroup;
}

bool selection_has_workload(const struct selection *selection)
{
	const struct run_info *info = selection->account->info;

	return info->command.len || info->pid || selection_workload_cgroup(selection) ||
	       run_tasks(info)->set == TASKS_WORKLOAD;
}

struct visitor {
	const struct selection *selection;
	bool workload_only, is_whole_run;
	void (*visit)(void *context, const struct thread *thread);
	void *context;
};

static bool is_in_workload(const struct selection *selection, const struct thread_reading *reading)
{
	if (!selection->cgroup)
		return reading->flags & THREAD_IN_WORKLOAD;
	return reading->cgroup && cgroup_is_within(reading->cgroup, selection->cgroup) &&
	       !(reading->flags & THREAD_IS_RECORDER);
}

static bool is_selected(const struct cpuset *filter, const struct thread *thread)
{
	if (cpuset_empty(filter))
		return true;
	if (thread->last_cpu == NO_CPU)
		return cpuset_intersects(filter, &thread->latest->allowed->cpus);
	return cpuset_has(filter, thread->last_cpu) || cpuset_has(filter, thread->usual_cpu);
}

static void visit_member(void *context, const struct member *member)
{
	const struct visitor *visitor = context;
	const struct thread_identity *identity = member->identity;
	const struct thread_reading *latest = &identity->latest;
	struct thread thread = {
		member->number,
		latest,
		.stalled_ns = member->counters[THREAD_STALLED_NS],
		.behind_rt_ns = member->counters[THREAD_BEHIND_RT_NS],
		.last_cpu = NO_CPU,
		.usual_cpu = NO_CPU,
		.has_gap = member->has_gap,
		.exited = identity->exited,
		.in_workload = is_in_workload(visitor->selection, latest),
	};

	memcpy(thread.counters, member->counters, NR_RUNTIME_FIELDS * sizeof(*thread.counters));
	if (account_is_traced(visitor->selection->account))
		memcpy(thread.counters + NR_RUNTIME_FIELDS, member->counters + THREAD_TRACE,
		       NR_TRACE_FIELDS * sizeof(*thread.counters));
	if (visitor->is_whole_run) {
		thread.counters[CPU_RUN_DELAY] += identity->earlier_ns;
		thread.behind_rt_ns += identity->earlier_ns;
	}
	thread.state = (char)member->at_end[THREAD_STATE];
	thread.last_cpu = (uint32_t)member->at_end[THREAD_CPU];
	thread.usual_cpu = visitor->is_whole_run ? identity->usual_cpu : thread.last_cpu;
	if ((thread.in_workload || !visitor->workload_only) &&
	    is_selected(visitor->selection->filter, &thread))
		visitor->visit(visitor->context, &thread);
}

void threads_visit(const struct selection *selection, enum thread_filter filter,
		   void (*visit)(void *context, const struct thread *thread), void *context)
{
	struct visitor visitor = {
		selection,
		filter == THREADS_LISTED && !selection->all_tasks &&
			selection_has_workload(selection),
		selection->window->from == &selection->account->start,
		visit,
		context,
	};

	member_pool_visit(&threads_state(selection->account)->pool, selection->window,
			  filter == THREADS_IDLE ? MEMBERS_IDLE : MEMBERS_BOOKED, visit_member,
			  &visitor);
}

void threads_sum_histograms(const struct selection *selection, struct histograms *by_number)
{
	histograms_sum(by_number, &threads_state(selection->account)->histograms,
		       selection->window);
}

uint16_t threads_bounds(const struct selection *selection, bool has_gap)
{
	const uint16_t all = (1 << NR_THREAD_COUNTERS) - 1,
		       of_kernel = (1 << NR_RUNTIME_FIELDS) - 1;

	if (trace_losses(selection->account, selection->window, LOST_THREADS) ||
	    window_cell(selection->window, threads_state(selection->account)->lacking_cell))
		return all;
	return (has_gap ? of_kernel : 0) |
	       (trace_losses(selection->account, selection->window, LOST_WAITS) ? all - of_kernel
										: 0);
}

bool threads_may_be_late(const struct selection *selection)
{
	return cells_get(selection->window->from,
			 threads_state(selection->account)->lacked_last_cell);
}

const struct counter *threads_counters(const struct account *account)
{
	return threads_state(account)->counters;
}

static struct counter threads_cpu_counter(const struct account *account, size_t field)
{
	return (struct counter){ OF_CPU, (uint16_t)threads_state(account)->by_cpu_group,
				 (uint8_t)field };
}

struct counter threads_cpu_waiting(const struct account *account)
{
	return (schedstat_state(account)->absent ? threads_cpu_counter
						 : schedstat_cpu_counter)(account, CPU_RUN_DELAY);
}

bool threads_seen(const struct account *account)
{
	return threads_state(account)->pool.added;
}

#define BY_LAST_CPU                                                                              \
	"It is an estimate for kernels without /proc/schedstat: each interval of a thread goes " \
	"to the CPU that it was last on, and threads too short to be sampled are missed."

void threads_list_columns(const struct account *account, struct column_sink *sink)
{
	/* clang-format off */
	const struct column_spec columns[] = {
		{ "task_run_ns", "~RAN", UNIT_NS,
		  .counter = threads_cpu_counter(account, CPU_RQ_CPU_TIME),
		  .help = "Time that the sampled threads ran. " BY_LAST_CPU },
		{ "task_wait_ns", "~WAITED", UNIT_NS,
		  .counter = threads_cpu_counter(account, CPU_RUN_DELAY),
		  .help = "Time that the sampled threads waited. " BY_LAST_CPU },
	};
	/* clang-format on */

	if (sink->for_manual || !account->samples || schedstat_state(account)->absent)
		array_for_each(column, columns)
			sink->add(sink, column);
}

static void add_run_time(void *total, const struct thread *thread)
{
	*(uint64_t *)total += thread->in_workload ? thread->counters[CPU_RQ_CPU_TIME] : 0;
}

void threads_note_sampling(const struct selection *selection, struct notes *notes)
{
	const struct run_info *info = selection->account->info;
	struct selection everywhere = *selection;
	AUTO_BUF struct buf more = { 0 };
	uint64_t ran_ns = 0;

	if (!run_has_threads(info)) {
		notes_add(notes, "threads-sampled", NULL,
			  "This input has no threads: only 'record' samples them, unless given "
			  "--tasks none.");
		return;
	}
	/* A trace sees every thread, to its exit. */
	if (account_is_traced(selection->account))
		return;
	everywhere.filter = &(const struct cpuset){ 0 };
	if (info->outcome.cpu_ns && !info->pid && !selection_workload_cgroup(selection)) {
		threads_visit(&everywhere, THREADS_ACTIVE, add_run_time, &ran_ns);
		if (info->outcome.cpu_ns > ran_ns + ran_ns / 20)
			buf_printf(&more,
				   " The samples saw %s of the command's %s on CPUs; a smaller -I "
				   "sees more.",
				   human_time((double)ran_ns).text,
				   human_time((double)info->outcome.cpu_ns).text);
	}
	if (window_cell(selection->window, threads_state(selection->account)->behind_cell))
		buf_puts(&more, " There were too many to read them all at every sample.");
	if (run_tasks(info)->set == TASKS_WORKLOAD && (selection->all_tasks || selection->cgroup))
		buf_puts(&more, " Only the recorded workload's were sampled.");
	notes_add(notes, "threads-sampled", NULL,
		  "Sampling misses threads shorter than an interval, and the last moments of those "
		  "that exit.%s",
		  buf_str(&more));
}

static void note_waits(const struct selection *selection, struct notes *notes)
{
	const uint32_t group = threads_state(selection->account)->incident_group;
	AUTO_CPUSET struct cpuset open = { 0 }, late = { 0 };

	selection_add_cpus_with_counts(selection, group, WAITS_OPEN, &open);
	selection_add_cpus_with_counts(selection, group, WAITS_LATE, &late);
	cpuset_remove(&late, &open);
	if (!cpuset_empty(&open))
		notes_add(notes, "waits-open", &open,
			  "had tasks in a long wait at a sample. The kernel books a wait only at "
			  "its end, so WAITED is a lower bound.");
	if (!cpuset_empty(&late))
		notes_add(notes, "waits-late", &late,
			  "booked waits that began before their interval, so WAITED is a lower "
			  "bound. They count only in the run's total, and not if they began before "
			  "the run or in a thread's sleep.");
}

static const struct note_help note_helps[] = {
	{ "threads-sampled",
	  "Threads are read at each sample. One that starts and exits between two samples is "
	  "missed, as is what any thread does between its last sample and its exit. With very many "
	  "threads, a sample reads as many as its time allows and the next goes on from there." },
	{ "tasks-hidden",
	  "The recorder could not see every task: /proc has hidepid and the recorder was not root, "
	  "or it ran in a container's PID namespace. The CPUs' counters are whole. Sums over "
	  "threads are lower bounds. Record as root on the host to see them all." },
	{ "waits-open",
	  "A thread was in a long wait at a sample, and the kernel had not booked it. "
	  "What is known of it is counted as waiting, for the thread and for its "
	  "CPU, and is not counted again when the wait ends. "
	  "Up to 0.1 s of a wait is left where the kernel books it." },
	{ "waits-late", "The kernel booked a wait that began before the interval. The interval "
			"gets only what is known to lie within it. "
			"The rest counts for the whole run if the wait began within that, and is "
			"left out if not. "
			"It is also left out if it began before the thread was last seen asleep: "
			"from Linux 6.12, the kernel can book a sleep as waiting. "
			"If only the workload's threads were sampled, all of the CPU's other "
			"waiting in that interval is then left out too." },
	{ 0 },
};

static void forget(struct account *account, const struct cells *mark)
{
	struct threads_state *state = attachments_get(&account->sources, &threads_in_account);

	member_pool_forget(&state->pool, mark);
	interval_log_forget(&state->histograms, mark);
}

const struct source_analyser threads_analyser = {
	.open = threads_open,
	.book_first = threads_book,
	.forget = forget,
	.add_notes[NOTES_GAPS] = note_waits,
	.note_helps = note_helps,
};
