/* A row for each process whose threads ran or waited, the most waiting first. */
#include "report/tables/table.h"
#include "report/tables/thread_list.h"

#define PID_MAX_LIMIT (UINT32_C(1) << 22)

static void get_threads(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_thread(row)->threads);
}

static const struct identity_column identity[] = {
	{ row_get_pid, "pid", "pid", "PID", .in_label = "/" },
	{ row_get_task_name, "name", "name" },
	{ row_get_cgroup, "cgroup", "cgroup" },
	{ row_get_cgroup_name, .title = "CGROUP", .trailing = true },
	{ get_threads, "threads", "threads", "THREADS" },
	{ row_get_exited, "exited" },
	{ row_get_in_workload, "workload" },
	{ 0 },
};

static bool get_subject(const struct row *row, struct subject *subject)
{
	*subject = (struct subject){ SUBJECT_PROCESS, row_thread(row)->pid,
				     row_thread(row)->start_ticks };
	return true;
}

static const struct row_kind process_row = {
	.rank = RANK_OTHER,
	.owner = OF_CPU,
	.put_label = thread_list_put_label,
	.identity = identity,
	.get_subject = get_subject,
};

/* No thread is older than its leader, so each leader comes just before its own threads. */
static int by_process(const void *left, const void *right)
{
	const struct listed_thread *a = left, *b = right;

	if (a->pid != b->pid)
		return COMPARE(a->pid, b->pid);
	if (a->start_ticks != b->start_ticks)
		return COMPARE(a->start_ticks, b->start_ticks);
	if ((a->tid == a->pid) != (b->tid == b->pid))
		return COMPARE(b->tid == b->pid, a->tid == a->pid);
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->number, b->number);
}

static void merge_thread(struct listed_thread *process, struct listed_thread *thread)
{
	listed_thread_add(process, thread);
	process->threads = MAX(process->threads, thread->threads);
	process->exited &= thread->exited;
	process->in_workload |= thread->in_workload;
}

static void build(struct table *table)
{
	const struct query *query = table->view->query;
	/* The browser lists the others too, since any can be made the workload. */
	const bool workload_only = query->threads.tasks == TASKS_WORKLOAD ||
				   (query->by && query_names_workload(query));
	struct thread_list *list =
		thread_list_open(table, workload_only ? THREADS_LISTED : THREADS_ACTIVE, true);
	struct listed_thread *process = NULL;
	uint32_t seen = 0;
	size_t count = 0;

	vec_sort(&list->all, by_process);
	vec_for_each(thread, &list->all) {
		if (process && thread->pid == process->pid && thread->tid != thread->pid) {
			merge_thread(process, thread);
		} else {
			const bool is_reused = process && process->pid == thread->pid;
			const uint32_t key =
				is_reused ? process->first_number + PID_MAX_LIMIT : thread->pid;

			process = &list->all.at[count++];
			*process = *thread;
			/* The row must keep its `member` in any window, and its first thread may
			 * not. */
			process->first_number = key;
			/* A leader that never ran is not recorded, and may outlive the rest. */
			process->exited &= thread->tid == thread->pid;
			seen = 0;
		}
		seen++;
		process->threads = MAX(process->threads, seen);
	}
	list->all.len = count;
	thread_list_finish(table);
}

const struct table_kind process_table = {
	.name = "process",
	.key = "processes",
	.obeys = OBEYS_CGROUP | OBEYS_PID | OBEYS_TASKS | OBEYS_COLUMNS,
	.heading = "PROCESS",
	.rows = &process_row,
	.usual_columns = thread_list_columns,
	.traced_columns = thread_list_traced_columns,
	.build = build,
	.add_notes = threads_note_sampling,
	.make_row = thread_list_make_row,
	.free_records = thread_list_free,
};
