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
	if (thread->in_workload)
		map_put(pid_by_tid, thread->latest->tid, thread->latest->pid);
}

void workload_list_worst(struct long_waits *waits, const struct selection *selection, size_t most)
{
	const struct cpuset any = { 0 };
	struct selection anywhere = *selection;
	AUTO_MAP struct map pid_by_tid = { 0 };
	const struct waiter_filter filter = { &pid_by_tid, selection_workload_cgroup(selection) };

	if (!has_traced_workload(selection))
		return;
	/* A thread may have waited on a selected CPU, and been sampled on another. */
	anywhere.filter = &any;
	threads_visit(&anywhere, THREADS_ACTIVE, add_pid, &pid_by_tid);
	trace_list_worst(waits, selection, &filter, most);
}
