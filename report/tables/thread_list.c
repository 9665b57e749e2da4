#include "report/tables/thread_list.h"

#include "parse/cgroup_path.h"
#include "report/sources/trace/book.h"
#include "report/waiting/waiting.h"

const char *const thread_list_columns[] = { "rq_cpu_time", "wait_ns", "pcount", "wait_per_slice_ns",
					    NULL };

const char *const thread_list_traced_columns[] = { "rq_cpu_time", "wait_ns",	 "waits",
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
		.first_number = (uint32_t)thread->first_number,
		.bounds = thread->bounds,
		.exited = thread->exited,
		.in_workload = thread->in_workload,
		.is_estimate = thread->is_estimate,
	};
	memcpy(listed->counters, thread->counters, sizeof(listed->counters));
	buf_add(&list->names, name, strlen(name) + 1);
	if (!list->needs_details)
		return;
	listed->details = xcalloc(1, sizeof(*listed->details));
	memcpy(listed->details->counters, thread->counters, sizeof(listed->details->counters));
	histogram_merge(&listed->details->histogram,
			histograms_get(&list->histograms, thread->number));
}

static void free_details(struct listed_thread *thread)
{
	if (thread->details)
		histogram_free(&thread->details->histogram);
	free(thread->details);
	thread->details = NULL;
}

void listed_thread_add(struct listed_thread *sum, struct listed_thread *from)
{
	sum->bounds |= from->bounds;
	sum->is_estimate |= from->is_estimate;
	for (size_t i = 0; i < THREAD_CAUSES; i++)
		sum->counters[i] += from->counters[i];
	if (!sum->details || !from->details)
		return;
	for (size_t i = 0; i < NR_THREAD_COUNTERS; i++)
		sum->details->counters[i] += from->details->counters[i];
	histogram_merge(&sum->details->histogram, &from->details->histogram);
	free_details(from);
}

static int by_thread_and_latest(const void *left, const void *right)
{
	const struct listed_thread *a = left, *b = right;

	return a->first_number != b->first_number ? COMPARE(a->first_number, b->first_number)
						  : COMPARE(b->number, a->number);
}

/* A thread that changed cgroup gets one row, with the last that it was in. */
static void merge_stays(struct thread_list *list)
{
	size_t count = 0;

	vec_sort(&list->all, by_thread_and_latest);
	vec_for_each(thread, &list->all) {
		if (count && list->all.at[count - 1].first_number == thread->first_number) {
			listed_thread_add(&list->all.at[count - 1], thread);
			list->all.at[count - 1].in_workload |= thread->in_workload;
		} else {
			list->all.at[count++] = *thread;
		}
	}
	list->all.len = count;
}

/* Only the usual columns of an untraced run need no more than a listed thread holds. */
static bool needs_details(const struct view *view)
{
	const struct query *query = view->query;

	return account_is_traced(view->account) || query->detail == DETAIL_EVERYTHING ||
	       query->fields || query->sort || query->metrics.len || !query->by;
}

struct thread_list *thread_list_open(struct table *table, enum thread_filter filter,
				     bool names_processes)
{
	const struct selection selection = view_selection(table->view);
	struct thread_list *list = xcalloc(1, sizeof(*list));

	list->names_processes = names_processes;
	list->is_traced = account_is_traced(selection.account);
	list->needs_details = needs_details(table->view);
	threads_sum_histograms(&selection, &list->histograms);
	threads_visit(&selection, filter, add_thread, list);
	histograms_free(&list->histograms);
	/* That none of them ran is worth showing. */
	if (!list->all.len && !selection.subject &&
	    run_tasks(selection.account->info)->set == TASKS_WORKLOAD)
		threads_visit(&selection, THREADS_IDLE, add_thread, list);
	if (threads_state(selection.account)->has_moves)
		merge_stays(list);
	table->records = list;
	return list;
}

/* A number orders only the threads of one tid: a checkpoint lists threads in another order. */
static int most_waiting_first(const void *left, const void *right)
{
	const struct listed_thread *a = left, *b = right;
	const int order = COMPARE(b->counters[THREAD_WAIT_NS], a->counters[THREAD_WAIT_NS]);

	if (order)
		return order;
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->number, b->number);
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
	const uint32_t width = list->is_traced ? NR_THREAD_COUNTERS : THREAD_WAITS;

	row->record = list;
	row->member = thread->first_number;
	row->span = thread->allowed;
	row->scope = view_member(
		table->view,
		(struct scope_member){
			waiting_counters(table->view->account),
			thread->details ? thread->details->counters : thread->counters,
			thread->details ? width : THREAD_CAUSES, thread->bounds,
			.is_estimate = thread->is_estimate,
			.histogram = list->is_traced ? &thread->details->histogram : NULL });
}

void thread_list_free(void *data)
{
	struct thread_list *list = data;

	vec_for_each(thread, &list->all)
		free_details(thread);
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
