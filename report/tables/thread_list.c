#include "report/tables/thread_list.h"

#include "parse/cgroup_path.h"

const char *const thread_list_columns[] = { "rq_cpu_time", "run_delay", "pcount",
					    "wait_per_slice_ns", NULL };

const char *const thread_list_traced_columns[] = { "rq_cpu_time", "run_delay",	 "waits",
						   "wait_p50_ns", "wait_p99_ns", "wait_max_ns",
						   NULL };

static void add_thread(void *context, const struct thread *thread)
{
	const struct thread_reading *latest = thread->latest;
	struct thread_list *list = context;
	const char *name = list->names_processes ? latest->process : latest->name;
	struct listed_thread *listed = vec_add(&list->all);

	*listed = (struct listed_thread){
		.allowed = latest->allowed,
		.cgroup = latest->cgroup,
		.start_ticks = latest->start_ticks,
		.name = (uint32_t)list->names.len,
		.number = (uint32_t)thread->number,
		.tid = latest->tid,
		.pid = latest->pid,
		.threads = latest->threads_in_process,
		.cpu = (uint16_t)thread->last_cpu,
		.state = thread->state,
		.policy = latest->policy,
		.priority = latest->priority,
		.has_gap = thread->has_gap,
		.exited = thread->exited,
		.in_workload = thread->in_workload,
	};
	memcpy(listed->counters, thread->counters, sizeof(listed->counters));
	buf_add(&list->names, name, strlen(name) + 1);
	if (!list->is_traced)
		return;
	listed->traced = xcalloc(1, sizeof(*listed->traced));
	memcpy(listed->traced->counters, thread->counters, sizeof(thread->counters));
	histogram_merge(&listed->traced->histogram,
			histograms_get(&list->histograms, thread->number));
}

static void free_traced(struct listed_thread *thread)
{
	if (thread->traced)
		histogram_free(&thread->traced->histogram);
	free(thread->traced);
	thread->traced = NULL;
}

void listed_thread_add(struct listed_thread *sum, struct listed_thread *from)
{
	for (size_t i = 0; i < NR_RUNTIME_FIELDS; i++)
		sum->counters[i] += from->counters[i];
	if (!sum->traced || !from->traced)
		return;
	for (size_t i = 0; i < NR_THREAD_COUNTERS; i++)
		sum->traced->counters[i] += from->traced->counters[i];
	histogram_merge(&sum->traced->histogram, &from->traced->histogram);
	free_traced(from);
}

struct thread_list *thread_list_open(struct table *table, enum thread_filter filter,
				     bool names_processes)
{
	const struct selection selection = view_selection(table->view);
	struct thread_list *list = xcalloc(1, sizeof(*list));

	list->names_processes = names_processes;
	list->is_traced = account_is_traced(selection.account);
	threads_sum_histograms(&selection, &list->histograms);
	threads_visit(&selection, filter, add_thread, list);
	histograms_free(&list->histograms);
	/* That none of them ran is worth showing. */
	if (!list->all.len && run_tasks(selection.account->info)->set == TASKS_WORKLOAD)
		threads_visit(&selection, THREADS_IDLE, add_thread, list);
	table->records = list;
	return list;
}

static int most_waiting_first(const void *left, const void *right)
{
	const struct listed_thread *a = left, *b = right;
	const int order = COMPARE(b->counters[CPU_RUN_DELAY], a->counters[CPU_RUN_DELAY]);

	return order ? order : COMPARE(a->number, b->number);
}

void thread_list_finish(struct table *table)
{
	struct thread_list *list = table->records;

	vec_sort(&list->all, most_waiting_first);
	table->nr_records = list->all.len;
}

void thread_list_make_row(struct table *table, size_t index, struct row *row)
{
	const struct thread_list *list = table->records;
	const struct listed_thread *thread = &list->all.at[index];
	const struct selection selection = view_selection(table->view);

	row->record = list;
	row->member = thread->number;
	row->span = thread->allowed;
	row->scope = view_member(
		table->view,
		(struct scope_member){ threads_counters(selection.account),
				       thread->traced ? thread->traced->counters : thread->counters,
				       thread->traced ? NR_THREAD_COUNTERS : NR_RUNTIME_FIELDS,
				       threads_bounds(&selection, thread->has_gap),
				       .histogram = thread->traced ? &thread->traced->histogram
								   : NULL });
}

void thread_list_free(void *data)
{
	struct thread_list *list = data;

	vec_for_each(thread, &list->all)
		free_traced(thread);
	vec_free(&list->all);
	buf_free(&list->names);
	free(list);
}

const struct listed_thread *row_thread(const struct row *row)
{
	return &((const struct thread_list *)row->record)->all.at[row->id];
}

static const char *name_of(const struct row *row)
{
	return ((const struct thread_list *)row->record)->names.at + row_thread(row)->name;
}

void thread_list_put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width;
	text_put_safe(out, name_of(row), ascii);
}

void row_get_pid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_thread(row)->pid);
}

void row_get_task_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, name_of(row));
}

void row_get_cgroup(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row_thread(row)->cgroup);
}

void row_get_cgroup_name(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	if (row_thread(row)->cgroup)
		cgroup_put_short_name(&datum->text, row_thread(row)->cgroup);
}

void row_get_exited(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, row_thread(row)->exited);
}

void row_get_in_workload(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, row_thread(row)->in_workload);
}
