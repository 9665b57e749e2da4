#include "report/tables/rows/threads.h"

#include "report/sources/threads.h"

/* Kept small, as a long run can have millions. */
struct record {
	uint64_t counters[NR_RUNTIME_FIELDS];
	const struct span *allowed;
	size_t name; /* an offset into `names` */
	uint32_t number, tid, pid;
	bool has_gap, exited;
};

struct records {
	VEC(struct record) all;
	struct buf names;
};

static const struct record *record_of(const struct row *row)
{
	const struct records *records = row->record;

	return &records->all.at[row->id];
}

static const char *name_of(const struct row *row)
{
	return ((const struct records *)row->record)->names.at + record_of(row)->name;
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width;
	text_put_safe(out, name_of(row), ascii);
}

static void get_tid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, record_of(row)->tid);
}

static void get_pid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, record_of(row)->pid);
}

static void get_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, name_of(row));
}

static void get_exited(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_FLAG;
	datum->number = record_of(row)->exited;
}

static const struct identity_column identity[] = {
	{ get_tid, "tid", "tid", "TID", .in_label = "/" },
	{ get_pid, "pid", "pid", "PID" },
	{ get_name, "name", "name" },
	{ row_get_span, "allowed", "allowed", "ALLOWED", .in_label = " on ", .trailing = true },
	{ get_exited, "exited" },
	{ 0 },
};

static const struct row_kind thread_row = {
	.rank = RANK_OTHER,
	.owner = OF_CPU,
	.put_label = put_label,
	.identity = identity,
};

static void add_thread(void *context, const struct thread *thread)
{
	struct records *records = context;
	struct record *record = vec_add(&records->all);

	*record = (struct record){
		.allowed = thread->latest->allowed,
		.name = records->names.len,
		.number = (uint32_t)thread->number,
		.tid = thread->latest->tid,
		.pid = thread->latest->pid,
		.has_gap = thread->has_gap,
		.exited = thread->latest->gone,
	};
	memcpy(record->counters, thread->counters, sizeof(record->counters));
	buf_add(&records->names, thread->latest->name, strlen(thread->latest->name) + 1);
}

static int most_waiting_first(const void *left, const void *right)
{
	const struct record *a = left, *b = right;
	const int order = COMPARE(b->counters[CPU_RUN_DELAY], a->counters[CPU_RUN_DELAY]);

	return order ? order : COMPARE(a->number, b->number);
}

static void build(struct table *table)
{
	const struct selection selection = view_selection(table->view);
	struct records *records = xcalloc(1, sizeof(*records));

	threads_visit(&selection, add_thread, records);
	vec_sort(&records->all, most_waiting_first);
	table->records = records;
	table->nr_records = records->all.len;
}

static void make_row(struct table *table, size_t index, struct row *row)
{
	const struct records *records = table->records;
	const struct record *record = &records->all.at[index];
	const struct account *account = table->view->account;

	row->record = records;
	row->member = record->number;
	row->span = record->allowed;
	row->scope = (struct scope){
		.kind = SCOPE_MEMBER,
		.account = account,
		.window = &table->view->window,
		.level = ALL_LEVELS,
		.member = { threads_counters(account), record->counters, NR_RUNTIME_FIELDS,
			    record->has_gap },
	};
}

static void free_records(void *data)
{
	struct records *records = data;

	vec_free(&records->all);
	buf_free(&records->names);
	free(records);
}

static const char *const usual_columns[] = { "rq_cpu_time", "run_delay", "pcount",
					     "wait_per_slice_ns", NULL };

const struct table_kind thread_table = {
	.name = "thread",
	.key = "threads",
	.heading = "THREAD",
	.rows = &thread_row,
	.usual_columns = usual_columns,
	.build = build,
	.add_notes = threads_note_sampling,
	.make_row = make_row,
	.free_records = free_records,
};
