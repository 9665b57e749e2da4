#include "report/sources/threads/workload_waits.h"

#include "report/sources/threads/threads.h"

static bool has_traced_workload(const struct selection *selection)
{
	return account_is_traced(selection->account) && selection_has_workload(selection);
}

struct histogram_sum {
	struct histogram *sum;
	struct histograms by_number;
	bool was_throttled;
};

static void add_histogram(void *context, const struct thread *thread)
{
	struct histogram_sum *search = context;

	search->was_throttled |=
		thread->in_workload && thread->counters[THREAD_CAUSES + CAUSE_QUOTA];
	if (thread->in_workload)
		histogram_merge(search->sum, histograms_get(&search->by_number, thread->number));
}

bool workload_add_histogram(struct histogram *sum, const struct selection *selection)
{
	struct histogram_sum search = { sum };

	if (!has_traced_workload(selection))
		return false;
	threads_sum_histograms(selection, &search.by_number);
	threads_visit(selection, THREADS_ACTIVE, add_histogram, &search);
	histograms_free(&search.by_number);
	return search.was_throttled && !trace_state(selection->account)->has_causes;
}

static void add_pid(void *pid_by_tid, const struct thread *thread)
{
	map_put(pid_by_tid, thread->latest->tid, thread->latest->pid);
}

/* A start time is on the boottime clock, and a wait's on the monotonic one. */
static uint64_t monotonic_ns_of(const struct selection *selection, uint64_t ticks)
{
	const struct moment end = moment_of(selection->window->to);
	const uint32_t hz = selection->account->info->user_hz;

	return minus_or_zero((hz ? ticks * (NS_PER_SECOND / hz) : 0) +
				     end.clocks[CLOCK_KIND_MONOTONIC],
			     end.clocks[CLOCK_KIND_BOOTTIME]);
}

void workload_list_worst(struct long_waits *waits, const struct selection *selection, size_t most)
{
	const struct subject *subject = selection->subject;
	const struct cpuset any = { 0 };
	struct selection anywhere = *selection;
	AUTO_MAP struct map pid_by_tid = { 0 };
	struct waiter_filter filter = { &pid_by_tid, selection_workload_cgroup(selection) };

	if (subject ? !account_is_traced(selection->account) : !has_traced_workload(selection))
		return;
	if (subject)
		filter = (struct waiter_filter){
			&pid_by_tid, subject->cgroup,
			subject->from_ticks ? monotonic_ns_of(selection, subject->from_ticks) : 0,
			subject->until_ticks ? monotonic_ns_of(selection, subject->until_ticks) : 0
		};
	/* A thread may have waited on a selected CPU, and been sampled on another. */
	anywhere.filter = &any;
	anywhere.all_tasks = false;
	threads_visit(&anywhere, THREADS_LISTED, add_pid, &pid_by_tid);
	trace_list_worst(waits, selection, &filter, most);
}
