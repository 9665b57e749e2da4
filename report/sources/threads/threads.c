#include "report/sources/threads/threads.h"

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/threads/book.h"
#include "report/sources/trace/book.h"

/* As bits. */
#define KERNEL_COUNTERS ((UINT32_C(1) << NR_RUNTIME_FIELDS) - 1)
#define WAIT_COUNTERS ((UINT32_C(1) << NR_THREAD_COUNTERS) - 1 - KERNEL_COUNTERS)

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
	uint32_t bounds;
	void (*visit)(void *context, const struct thread *thread);
	void *context;
	const char *within; /* the workload's cgroup, if only that is visited */
};

bool is_in_workload(const char *chosen, const char *cgroup, uint8_t flags)
{
	if (!chosen)
		return flags & THREAD_IN_WORKLOAD;
	return cgroup && cgroup_is_within(cgroup, chosen) && !(flags & THREAD_IS_RECORDER);
}

static bool thread_is_on(const struct thread *thread, const struct cpuset *cpus)
{
	if (thread->last_cpu == NO_CPU)
		return cpuset_intersects(cpus, &thread->latest->allowed->cpus);
	return cpuset_has(cpus, thread->last_cpu) || cpuset_has(cpus, thread->usual_cpu);
}

static uint64_t alive_ns(const struct member *member, const struct window *window)
{
	const struct thread_identity *thread = member->identity;

	return MAX(minus_or_zero(MIN(thread->stay_end_ns, moment_of(window->to).elapsed),
				 MAX(thread->stay_start_ns, moment_of(window->from).elapsed)),
		   member->counters[CPU_RQ_CPU_TIME] + member->counters[THREAD_WAIT_NS]);
}

static void visit_member(void *context, const struct member *member)
{
	const struct visitor *visitor = context;
	const struct cpuset *filter = visitor->selection->filter;
	const struct thread_identity *identity = member->identity;
	const struct thread_reading *latest = &identity->latest;
	const uint32_t last_cpu = (uint32_t)member->at_end[THREAD_CPU];
	struct thread thread = {
		member->number,
		identity->first_number,
		latest,
		member->counters,
		.came_from = member->counters[THREAD_CAME] ? identity->came_from : NULL,
		.went_to = member->counters[THREAD_WENT] ? identity->went_to : NULL,
		.alive_ns = alive_ns(member, visitor->selection->window),
		.bounds = visitor->bounds | (member->has_gap ? KERNEL_COUNTERS : 0) |
			  (member->counters[THREAD_WAIT_GAPS] ? WAIT_COUNTERS : 0),
		.last_cpu = last_cpu,
		.usual_cpu = visitor->is_whole_run ? identity->usual_cpu : last_cpu,
		.state = (char)member->at_end[THREAD_STATE],
		.exited = identity->exited,
		.in_workload =
			is_in_workload(visitor->selection->cgroup, latest->cgroup, latest->flags),
	};

	if (visitor->selection->subject && !subject_has(visitor->selection->subject, latest))
		return;
	thread.bounds = thread_bounds_in(&thread, visitor->within);
	thread.is_estimate = thread_came_into(&thread, visitor->within);
	if ((thread.in_workload || !visitor->workload_only) &&
	    (cpuset_empty(filter) || thread_is_on(&thread, filter)))
		visitor->visit(visitor->context, &thread);
}

void threads_visit(const struct selection *selection, enum thread_filter filter,
		   void (*visit)(void *context, const struct thread *thread), void *context)
{
	struct visitor visitor = {
		selection,
		filter == THREADS_LISTED && !selection->all_tasks && !selection->subject &&
			selection_has_workload(selection),
		selection->window->from == &selection->account->start,
		threads_bounds(selection),
		visit,
		context,
	};

	if (visitor.workload_only)
		visitor.within = selection_workload_cgroup(selection);
	if (selection->subject)
		visitor.within = selection->subject->cgroup;
	member_pool_visit(&threads_state(selection->account)->pool, selection->window,
			  filter == THREADS_IDLE ? MEMBERS_IDLE : MEMBERS_BOOKED, visit_member,
			  &visitor);
}

static void add_number(void *numbers, const struct thread *thread)
{
	map_put(numbers, thread->number, 1);
}

void threads_list_numbers(const struct selection *selection, struct map *numbers)
{
	threads_visit(selection, THREADS_LISTED, add_number, numbers);
}

struct id_search {
	struct subject *subject;
	uint64_t first_ticks; /* the earliest start of any task that had the id */
};

static void compare_start(void *context, const struct member *member)
{
	const struct thread_reading *thread =
		&((const struct thread_identity *)member->identity)->latest;
	struct id_search *search = context;
	struct subject *subject = search->subject;

	if (thread->tid == subject->id || thread->pid == subject->id)
		search->first_ticks = MIN(search->first_ticks, thread->start_ticks);
	if (thread->tid != subject->id)
		return;
	if (thread->start_ticks <= subject->start_ticks)
		subject->from_ticks = MAX(subject->from_ticks, thread->start_ticks);
	else if (!subject->until_ticks || thread->start_ticks < subject->until_ticks)
		subject->until_ticks = thread->start_ticks;
}

void threads_delimit_subject(const struct account *account, struct subject *subject)
{
	const struct window whole = account_window(account);
	struct id_search search = { subject, UINT64_MAX };

	subject->from_ticks = subject->until_ticks = 0;
	if (subject->kind != SUBJECT_CGROUP)
		member_pool_visit(&threads_state(account)->pool, &whole, MEMBERS_BOOKED,
				  compare_start, &search);
	if (search.first_ticks >= subject->from_ticks)
		subject->from_ticks = 0;
}

/* True if the thread is in that cgroup, and `other` is not. */
static bool has_crossed(const struct thread *thread, const char *cgroup, const char *other)
{
	return cgroup && other && !cgroup_is_within(other, cgroup) &&
	       cgroup_is_within(thread->latest->cgroup, cgroup);
}

bool thread_came_into(const struct thread *thread, const char *cgroup)
{
	return has_crossed(thread, cgroup, thread->came_from);
}

uint32_t thread_bounds_in(const struct thread *thread, const char *cgroup)
{
	return thread_came_into(thread, cgroup) || has_crossed(thread, cgroup, thread->went_to)
		       ? KERNEL_COUNTERS | WAIT_COUNTERS
		       : thread->bounds;
}

void threads_sum_histograms(const struct selection *selection, struct histograms *by_number)
{
	histograms_sum(by_number, &threads_state(selection->account)->histograms,
		       selection->window);
}

uint32_t threads_bounds(const struct selection *selection)
{
	if (trace_losses(selection->account, selection->window, LOST_THREADS) ||
	    window_cell(selection->window, threads_state(selection->account)->lacking_cell))
		return KERNEL_COUNTERS | WAIT_COUNTERS;
	return trace_losses(selection->account, selection->window, LOST_WAITS) ? WAIT_COUNTERS : 0;
}

bool threads_may_be_late(const struct selection *selection)
{
	return cells_get(selection->window->from,
			 threads_state(selection->account)->lacked_last_cell);
}

void threads_list_columns(const struct account *account, struct column_sink *sink)
{
	const struct column_spec ran = {
		"task_run_ns",
		"~RAN",
		UNIT_NS,
		.counter = { OF_CPU, (uint16_t)threads_state(account)->ran_group },
		.help = "Time that the sampled threads ran. It is an estimate for kernels without "
			"/proc/schedstat: each interval of a thread goes to the CPU that it was "
			"last on, and threads too short to be sampled are missed.",
	};

	if (sink->for_manual || !account->samples || schedstat_state(account)->absent)
		sink->add(sink, &ran);
}

static void add_run_time(void *total, const struct thread *thread)
{
	*(uint64_t *)total += thread->in_workload ? thread->counters[CPU_RQ_CPU_TIME] : 0;
}

bool threads_were_behind(const struct selection *selection)
{
	return window_cell(selection->window, threads_state(selection->account)->behind_cell);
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
	if (info->outcome.cpu_ns && !info->pid && !selection_workload_cgroup(selection) &&
	    selection->window->from == &selection->account->start) {
		threads_visit(&everywhere, THREADS_ACTIVE, add_run_time, &ran_ns);
		if (info->outcome.cpu_ns > ran_ns + ran_ns / 20)
			buf_printf(&more,
				   " The samples saw %s of the command's %s on CPUs; a smaller -I "
				   "sees more.",
				   human_time((double)ran_ns).text,
				   human_time((double)info->outcome.cpu_ns).text);
	}
	if (threads_were_behind(selection))
		buf_puts(&more, " There were too many to read them all at every sample.");
	if (run_tasks(info)->set == TASKS_WORKLOAD && (selection->all_tasks || selection->cgroup))
		buf_puts(&more, " Only the recorded workload's were sampled.");
	notes_add(notes, "threads-sampled", NULL,
		  "Sampling misses threads shorter than an interval, and the last moments of those "
		  "that exit.%s",
		  buf_str(&more));
}

struct arrivals {
	const char *cgroup;
	bool found;
};

static void find_arrival(void *context, const struct thread *thread)
{
	struct arrivals *arrivals = context;

	arrivals->found |= thread_came_into(thread, arrivals->cgroup ? arrivals->cgroup
								     : thread->latest->cgroup);
}

void threads_note_arrivals(const struct selection *selection, const char *cgroup,
			   struct notes *notes)
{
	struct arrivals arrivals = { cgroup };

	if (threads_state(selection->account)->has_moves)
		threads_visit(selection, THREADS_ACTIVE, find_arrival, &arrivals);
	if (arrivals.found)
		notes_add(notes, "cgroup-changed", NULL,
			  "A thread came into %s between two samples. All of that interval counts "
			  "there, so the sums of its threads are estimates, and may be too high.",
			  cgroup ? cgroup : "a cgroup");
}

static void note_arrivals_in_workload(const struct selection *selection, struct notes *notes)
{
	if (selection_workload_cgroup(selection))
		threads_note_arrivals(selection, selection_workload_cgroup(selection), notes);
}

static const struct note_help note_helps[] = {
	{ "cgroup-changed",
	  "Sampling does not show when in an interval a thread changed cgroup. The new cgroup gets "
	  "all of it but the time under the old one's quota, and its sums over threads are "
	  "marked ~. The counters that the kernel keeps for a cgroup, such as USED, are not "
	  "affected. A smaller -I makes the error smaller, and a trace has none." },
	{ "descendants-unknown",
	  "'report -p' finds a process's descendants from the ancestors that each thread was "
	  "recorded with. Releases before 0.3.0 did not record those; --cgroup may serve." },
	{ "threads-sampled",
	  "Threads are read at each sample. One that starts and exits between two samples is "
	  "missed, as is what any thread does between its last sample and its exit. With very many "
	  "threads, a sample reads as many as its time allows and the next goes on from there." },
	{ "tasks-hidden",
	  "The recorder could not see every task: /proc has hidepid and the recorder was not root, "
	  "or it ran in a container's PID namespace. The CPUs' counters are whole. Sums over "
	  "threads are lower bounds. Record as root on the host to see them all." },
	{ 0 },
};

const struct source_analyser threads_analyser = {
	.open = threads_open,
	.book = threads_book,
	.retire = threads_retire,
	.add_notes[NOTES_ESTIMATES] = note_arrivals_in_workload,
	.note_helps = note_helps,
};
