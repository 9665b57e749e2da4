#include "report/findings/task_activity.h"

#include <stdio.h>

#include "report/sources/threads/threads.h"

/* A thread is minor if it was runnable for under this part of the window, and under MINOR_NS. */
#define MINOR_PARTS 1000
#define MINOR_NS 10e9
/* So many of them, those that waited most, are kept apart so that a finding can name them. */
#define KEPT_APART 8

struct lister {
	struct task_activities *tasks;
	struct map minor_by_key; /* an index plus one */
	double minor_ns;
	struct task_activity apart[KEPT_APART]; /* the most waiting first */
};

static struct task_activity activity_of(const struct thread *thread)
{
	const struct thread_reading *latest = thread->latest;
	struct task_activity task = {
		.tid = latest->tid,
		.pid = latest->pid,
		.process_key = latest->pid,
		.number = thread->number,
		.threads = 1,
		.cgroup = latest->cgroup,
		.allowed = latest->allowed,
		.cpu = thread->usual_cpu,
		.policy = latest->policy,
		.priority = (int)latest->priority,
		.in_workload = thread->in_workload,
		.of_kernel = latest->flags & THREAD_OF_KERNEL,
		.is_recorder = latest->flags & THREAD_IS_RECORDER,
		.exited = thread->exited && !(latest->flags & THREAD_EXITED),
		.is_bound = thread->has_gap,
		.ran_ns = (double)thread->counters[CPU_RQ_CPU_TIME],
		.slices = (double)thread->counters[CPU_PCOUNT],
		.stalled_ns = (double)thread->stalled_ns,
		.behind_rt_ns = (double)thread->behind_rt_ns,
		.wait_ns = (double)thread->counters[CPU_RUN_DELAY],
		.own_wait_ns = (double)thread->counters[CPU_RUN_DELAY],
	};

	memcpy(task.name, latest->name, TASK_NAME_SIZE - 1);
	memcpy(task.process, latest->process[0] ? latest->process : latest->name,
	       TASK_NAME_SIZE - 1);
	return task;
}

static void merge_minor(struct lister *lister, const struct task_activity *task)
{
	const uint64_t alike[] = { task->process_key,	    task->cpu,	       task->allowed->id,
				   (uintptr_t)task->cgroup, task->in_workload, task->policy };
	const uint64_t key = hash_bytes(HASH_START, alike, sizeof(alike));
	const size_t found = map_get(&lister->minor_by_key, key);
	struct task_activity *merged, rest;

	if (!found) {
		*vec_add(lister->tasks) = *task;
		map_put(&lister->minor_by_key, key, lister->tasks->len);
		return;
	}
	merged = &lister->tasks->at[found - 1];
	rest = task->own_wait_ns > merged->own_wait_ns ? *merged : *task;
	if (task->own_wait_ns > merged->own_wait_ns)
		*merged = *task;
	merged->threads += rest.threads;
	merged->is_bound |= rest.is_bound;
	merged->ran_ns += rest.ran_ns;
	merged->wait_ns += rest.wait_ns;
	merged->slices += rest.slices;
}

static void add_thread(void *context, const struct thread *thread)
{
	struct lister *lister = context;
	struct task_activity task = activity_of(thread);

	if (task.ran_ns + task.wait_ns >= lister->minor_ns || task.stalled_ns > 0) {
		*vec_add(lister->tasks) = task;
		return;
	}
	if (task.tid == task.pid && thread->latest->threads_in_process <= 1)
		task.process_key = hash_bytes(HASH_START, task.name, strlen(task.name));
	array_for_each(kept, lister->apart) {
		if (task.threads && (!kept->threads || task.wait_ns > kept->wait_ns)) {
			const struct task_activity displaced = *kept;

			*kept = task;
			task = displaced;
		}
	}
	if (task.threads)
		merge_minor(lister, &task);
}

static int by_cpu(const void *left, const void *right)
{
	const struct task_activity *a = left, *b = right;

	return a->cpu != b->cpu ? COMPARE(a->cpu, b->cpu) : COMPARE(a->number, b->number);
}

void task_activities_list(struct task_activities *tasks, const struct selection *selection)
{
	struct lister lister = {
		tasks,
		.minor_ns = MIN((double)window_cell(selection->window, CELL_ELAPSED) / MINOR_PARTS,
				MINOR_NS)
	};

	threads_visit(selection, THREADS_ACTIVE, add_thread, &lister);
	array_for_each(kept, lister.apart)
		if (kept->threads)
			*vec_add(tasks) = *kept;
	map_free(&lister.minor_by_key);
	vec_sort(tasks, by_cpu);
}

bool task_is_on(const struct task_activity *task, const struct cpuset *cpus)
{
	return task->cpu == NO_CPU ? cpuset_intersects(&task->allowed->cpus, cpus)
				   : cpuset_has(cpus, task->cpu);
}

struct party party_of_thread(const struct task_activity *task, double amount)
{
	struct party party = { PARTY_THREAD,
			       "",
			       task->tid,
			       task->pid,
			       task->cgroup,
			       .amount = amount,
			       .in_workload = task->in_workload };

	memcpy(party.name, task->name, sizeof(task->name));
	return party;
}

struct party party_of_process(const struct task_activity *task, double amount)
{
	struct party party = party_of_thread(task, amount);

	party.kind = PARTY_PROCESS;
	memcpy(party.name, task->process, sizeof(task->process));
	return party;
}
