#include "report/findings/verdict.h"

#include <math.h>

#include "report/findings/limits.h"
#include "report/findings/rule_input.h"
#include "report/sources/cgroups.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/threads/workload_waits.h"

/* Without a finding, it is delayed if its threads, or any one, waited this share of the time. */
#define DELAYED_SHARE 0.1
/* Sampling has missed much if it saw less than this share of the workload's CPU time. */
#define SEEN_SHARE 0.75

struct sums {
	struct workload_verdict *verdict;
	const struct run_info *info;
	uint64_t most_ran_ns;
	uint64_t held_ns; /* the waiting of the threads that were held up */
	bool has_exits;
	struct thread_reading eldest; /* or of the process of -p, if that was seen */
};

static bool is_elder(const struct sums *sums, const struct thread_reading *thread)
{
	const struct thread_reading *eldest = &sums->eldest;

	if (!eldest->tid)
		return true;
	if ((thread->pid == sums->info->pid) != (eldest->pid == sums->info->pid))
		return thread->pid == sums->info->pid;
	return thread->start_ticks != eldest->start_ticks
		       ? thread->start_ticks < eldest->start_ticks
		       : thread->tid < eldest->tid;
}

/* Each is judged by itself, or many that mostly sleep would hide a few that wait. */
static bool was_held_up(const struct thread *thread)
{
	const uint64_t wait_ns = thread->counters[THREAD_WAIT_NS];
	const double share = (double)wait_ns / (double)thread->alive_ns;

	if (wait_ns >= WORKLOAD_LEAST_MS * NS_PER_MS && share >= DELAYED_SHARE)
		return true;
	return wait_ns >= thread->counters[CPU_RQ_CPU_TIME] && thread->counters[CPU_PCOUNT] > 1 &&
	       (share >= LEAST_WAITING ||
		wait_ns >= thread->counters[CPU_PCOUNT] * SHORT_MEAN_WAIT_MS * NS_PER_MS);
}

static void add_thread(void *context, const struct thread *thread)
{
	struct sums *sums = context;
	struct workload_verdict *verdict = sums->verdict;
	const uint64_t ran_ns = thread->counters[CPU_RQ_CPU_TIME];
	const uint64_t wait_ns = thread->counters[THREAD_WAIT_NS];

	verdict->ran_ns += ran_ns;
	verdict->wait_ns += wait_ns;
	/* Time that the host took, or that passed before a late reading, is not sleep. */
	verdict->asleep_ns += minus_or_zero(
		thread->alive_ns, MAX(ran_ns + wait_ns, thread->counters[THREAD_AWAKE_NS]));
	verdict->slices += thread->counters[CPU_PCOUNT];
	verdict->threads += thread->number == thread->first_number || !verdict->threads;
	verdict->is_bound |= thread->bounds & (1U << CPU_RQ_CPU_TIME | 1U << THREAD_WAIT_NS);
	verdict->had_open_waits |= thread->counters[THREAD_WAIT_GAPS] > thread->exited;
	sums->held_ns += was_held_up(thread) ? wait_ns : 0;
	verdict->is_one_process &= !sums->eldest.tid || sums->eldest.pid == thread->latest->pid;
	sums->has_exits |= thread->exited;
	verdict->is_estimate |= thread->is_estimate;
	if (ran_ns > sums->most_ran_ns) {
		sums->most_ran_ns = ran_ns;
		verdict->busiest_pid =
			thread->exited || thread->state == 'Z' ? 0 : thread->latest->pid;
		verdict->busiest_share = (double)ran_ns / (double)thread->alive_ns;
	}
	if (is_elder(sums, thread->latest))
		sums->eldest = *thread->latest;
}

static bool is_shell_line(const struct run_info *info)
{
	return !info->pid && info->command.len > 2 &&
	       substr_ends(substr_of(info->command.at[0]), "sh") &&
	       streq(info->command.at[1], "-c");
}

static char *name_workload(const struct selection *selection, const struct sums *sums)
{
	const char *cgroup = selection_workload_cgroup(selection);
	const struct run_info *info = sums->info;

	if (cgroup)
		return xstrdup(party_of_cgroup(cgroup).name);
	/* A shell execs the last command of its line, which may have had no part in the work. */
	if (is_shell_line(info) && !sums->verdict->is_one_process)
		return xstrdup("The command");
	if (sums->eldest.tid && sums->eldest.process[0])
		return xstrdup(sums->eldest.process);
	if (info->pid)
		return xasprintf("Process %u", info->pid);
	return xstrdup(info->command.len ? "The command" : "The workload");
}

/* What the kernel counted for the workload as a whole; 0 if there is no such count. */
static uint64_t known_usage_ns(const struct selection *selection)
{
	const struct run_info *info = selection->account->info;
	const char *cgroup = selection_workload_cgroup(selection);
	const bool is_whole_window = selection->window->from == &selection->account->start;

	if (account_is_traced(selection->account) || !cpuset_empty(selection->filter))
		return 0;
	if (!cgroup)
		return !info->pid && run_is_whole(info) && is_whole_window ? info->outcome.cpu_ns
									   : 0;
	return cgroups_count(selection, cgroup, CGROUP_USAGE_NS);
}

static void add_wait(void *ns, const struct thread *thread)
{
	*(uint64_t *)ns += thread->counters[THREAD_WAIT_NS];
}

/* What the CPUs counted beyond the sampled threads' waiting. */
static uint64_t unseen_wait_ns(const struct view *view)
{
	const struct selection selection = view_selection(view);
	const struct scope total = view_total(view);
	uint64_t seen_ns = 0;

	threads_visit(&selection, THREADS_ACTIVE, add_wait, &seen_ns);
	return minus_or_zero(
		scope_sum(&total, waiting_counters(view->account)[THREAD_WAIT_NS]).total, seen_ns);
}

/* True if tasks of the workload that sampling missed may have been held up. */
static bool may_hide_waiting(const struct sums *sums, const struct view *view, uint64_t usage_ns)
{
	const struct workload_verdict *verdict = sums->verdict;
	const bool has_unseen = usage_ns ? (double)verdict->ran_ns < SEEN_SHARE * (double)usage_ns
					 : sums->has_exits;
	const double work_ns = (double)MAX(usage_ns, verdict->ran_ns);

	if (account_is_traced(view->account) || !has_unseen)
		return false;
	if (schedstat_state(view->account)->absent)
		return verdict->unseen_ns;
	return (double)unseen_wait_ns(view) >=
	       fmax(WORKLOAD_LEAST_MS * NS_PER_MS, LEAST_SHARE_OF_THREAD * work_ns);
}

static bool is_delayed(const struct sums *sums, const struct findings *findings)
{
	struct workload_verdict *verdict = sums->verdict;
	const uint64_t wait_ns = verdict->waiting.wait_ns;
	const bool is_much = wait_ns >= WORKLOAD_LEAST_MS * NS_PER_MS;
	const double all_ns = (double)(verdict->ran_ns + verdict->wait_ns + verdict->asleep_ns);
	bool delayed = (is_much && sums->held_ns >= WORKLOAD_LEAST_MS * NS_PER_MS) ||
		       verdict->longest_ns >= LONG_WAIT_MS * NS_PER_MS ||
		       (is_much && (double)wait_ns >= DELAYED_SHARE * all_ns);

	vec_for_each(finding, findings) {
		if (finding->concern != CONCERN_WORKLOAD)
			continue;
		verdict->has_findings = true;
		delayed |= finding->is_of_waiting || is_much;
		if (finding->is_of_waiting && finding->is_burst &&
		    finding->stake_ns > (double)wait_ns / 2 && !verdict->bursts)
			verdict->bursts = finding->episodes.len;
	}
	return delayed;
}

void verdict_make(struct workload_verdict *verdict, const struct view *view,
		  struct findings *findings)
{
	struct selection selection = view_selection(view);
	struct sums sums = { verdict, view->account->info };
	AUTO_HISTOGRAM struct histogram waits = { 0 };
	uint64_t usage_ns;

	*verdict = (struct workload_verdict){ 0 };
	selection.all_tasks = false;
	if (!breakdown_is_of_workload(&selection) || !window_cell(&view->window, CELL_INTERVALS))
		return;
	breakdown_make(&verdict->waiting, &selection);
	/* A cgroup may have other processes, which slept throughout. */
	verdict->is_one_process = !selection_workload_cgroup(&selection);
	threads_visit(&selection, THREADS_LISTED, add_thread, &sums);
	verdict->name = name_workload(&selection, &sums);
	/* An older trace leaves the time under a quota out of its waits. */
	if (!workload_add_histogram(&waits, &selection))
		verdict->longest_ns = waits.max;
	usage_ns = known_usage_ns(&selection);
	if ((double)verdict->ran_ns < SEEN_SHARE * (double)usage_ns &&
	    usage_ns - verdict->ran_ns >= WORKLOAD_LEAST_MS * NS_PER_MS)
		verdict->unseen_ns = usage_ns - verdict->ran_ns;
	verdict->is_bound |= verdict->waiting.is_bound || verdict->unseen_ns;
	verdict->kind = is_delayed(&sums, findings)		  ? WORKLOAD_DELAYED
			: may_hide_waiting(&sums, view, usage_ns) ? WORKLOAD_UNKNOWN
								  : WORKLOAD_NOT_DELAYED;
	vec_for_each(finding, findings)
		if (verdict->kind == WORKLOAD_NOT_DELAYED && finding->is_of_waiting)
			finding->concern = CONCERN_OTHERS;
	findings_rank(findings);
}

void verdict_free(struct workload_verdict *verdict)
{
	free(verdict->name);
	breakdown_free(&verdict->waiting);
}
