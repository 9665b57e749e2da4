#include "report/tables/rows/intervals.h"

#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"
#include "report/tables/table.h"
#include "report/tables/table_columns.h"
#include "report/tables/time_text.h"
#include "report/waiting/waiting.h"

/*
 * For the total and then for each level by id: the owners that have gaps, and each column's value.
 */
struct record {
	struct moment start, end;
	uint64_t nr_levels;
	struct value values[];
};

static void choose_columns(struct intervals *intervals, const struct view *view)
{
	static const char *const first_columns[] = { "busy_pct", "rq_cpu_time", "rq_cpu_time_per_s",
						     NULL };
	const struct scope total = view_total(view);

	if (view->query->detail != DETAIL_EVERYTHING) {
		table_columns(&interval_table, view, &intervals->total_columns);
		/* Which of these the table starts with is known only at the end of the run. */
		columns_append_builtin(view->columns, first_columns, &intervals->total_columns);
		vec_for_each(key, &view->sort)
			*vec_add(&intervals->total_columns) = key->column;
		return;
	}
	vec_for_each(column, &view->columns->all) {
		if ((*column)->kind != COLUMN_RATE && scope_has_column(&total, *column, OF_CPU))
			*vec_add(&intervals->total_columns) = *column;
		if ((*column)->kind != COLUMN_RATE && scope_has_column(&total, *column, OF_DOMAIN))
			*vec_add(&intervals->level_columns) = *column;
	}
}

/* Member by member, so that the padding is zero and compresses well. */
static void put_value(struct buf *record, struct value value)
{
	struct value padded;

	memset(&padded, 0, sizeof(padded));
	padded.kind = value.kind;
	padded.bound = value.bound;
	padded.is_estimate = value.is_estimate;
	padded.missed = value.missed;
	padded.count = value.count;
	buf_add(record, &padded, sizeof(padded));
}

static void put_values(struct buf *record, const struct column_list *columns,
		       const struct scope *scope)
{
	put_value(record, value_count((scope_complete(scope, OF_CPU) ? 0 : OF_CPU) |
				      (scope_complete(scope, OF_DOMAIN) ? 0 : OF_DOMAIN)));
	vec_for_each(column, columns)
		put_value(record, column_value(*column, scope));
}

/* The workload's threads in one interval. */
struct workload_sum {
	uint64_t counters[NR_THREAD_COUNTERS];
	struct histogram histogram;
	struct histograms by_thread;
	uint32_t bounds;
	bool is_estimate;
};

static void add_thread(void *context, const struct thread *thread)
{
	struct workload_sum *sum = context;

	for (size_t i = 0; i < NR_THREAD_COUNTERS; i++)
		sum->counters[i] += thread->counters[i];
	histogram_merge(&sum->histogram, histograms_get(&sum->by_thread, thread->number));
	sum->bounds |= thread->bounds;
	sum->is_estimate |= thread->is_estimate;
}

static struct scope sum_workload(struct workload_sum *sum, const struct view *view)
{
	const struct selection selection = view_selection(view);
	const bool is_traced = account_is_traced(view->account);
	struct scope_member member = { waiting_counters(view->account), sum->counters,
				       is_traced ? NR_THREAD_COUNTERS : THREAD_WAITS,
				       .histogram = is_traced ? &sum->histogram : NULL };

	threads_sum_histograms(&selection, &sum->by_thread);
	threads_visit(&selection, THREADS_LISTED, add_thread, sum);
	histograms_free(&sum->by_thread);
	/* Sampling misses short threads, and the last moments of any. */
	member.bounds = is_traced ? threads_bounds(&selection) | sum->bounds : ALL_COUNTERS;
	member.is_estimate = sum->is_estimate;
	member.lacks = !run_has_threads(view->account->info) ? ALL_COUNTERS
		       : threads_may_be_late(&selection)
			       ? (1 << (is_traced ? NR_RUNTIME_FIELDS : THREAD_WAITS)) - 1
			       : 0;
	return view_member(view, member);
}

void intervals_add(struct intervals *intervals, const struct view *view)
{
	const bool of_workload = view_times_workload(view);
	const struct record head = { moment_of(view->window.from), moment_of(view->window.to),
				     view->query->detail == DETAIL_EVERYTHING && !of_workload
					     ? view->account->levels.len
					     : 0 };
	struct workload_sum sum = { 0 };
	const struct scope total = of_workload ? sum_workload(&sum, view) : view_total(view);

	if (!intervals->spool.len)
		choose_columns(intervals, view);
	intervals->record.len = 0;
	buf_add(&intervals->record, &head, sizeof(head));
	put_values(&intervals->record, &intervals->total_columns, &total);
	for (uint32_t id = 0; id < head.nr_levels; id++) {
		const struct scope level = view_level(view, id);

		put_values(&intervals->record, &intervals->level_columns, &level);
	}
	spool_add(&intervals->spool, intervals->record.at, intervals->record.len);
	histogram_free(&sum.histogram);
}

void intervals_free(struct intervals *intervals)
{
	vec_free(&intervals->total_columns);
	vec_free(&intervals->level_columns);
	spool_free(&intervals->spool);
	buf_free(&intervals->record);
}

/* Appends a row's values to the table's, by column index, and points the scope at them. */
static void load_values(struct table *table, const struct column_list *columns,
			const struct value *stored, struct scope *scope)
{
	const size_t first = table->values.len;

	vec_extend(&table->values, first + table->view->columns->all.len);
	for (size_t i = 0; i < columns->len; i++)
		table->values.at[first + columns->at[i]->index] = stored[1 + i];
	scope->stored = table->values.at + first;
	scope->stored_gaps = (uint8_t)stored[0].count;
}

static const struct identity_column level_identity[] = { { row_get_level, "name" }, { 0 } };
static const struct row_kind level_row = { .rank = RANK_LEVEL,
					   .owner = OF_DOMAIN,
					   .identity = level_identity };

static void add_levels(struct table *parts, const struct row *row)
{
	const struct view *view = row->view;
	const struct intervals *intervals = view->intervals;
	const struct levels *levels = &view->account->levels;
	const struct record *record = row->record;
	const struct value *first = record->values + 1 + intervals->total_columns.len;

	/* Reserved at once, as the scopes point into it. */
	vec_reserve(&parts->values, levels->len * view->columns->all.len);
	for (uint32_t i = 0; i < levels->len; i++) {
		const uint32_t id = levels->order[i];

		if (id < record->nr_levels && view_shows_level(view, id))
			load_values(
				parts, &intervals->level_columns,
				first + id * (1 + intervals->level_columns.len),
				&table_add(parts, &level_row, NO_ROW, view_level(view, id))->scope);
	}
}

static const struct record *record_of(const struct row *row)
{
	return row->record;
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width, (void)ascii;
	put_offset(out, row->scope.account, &record_of(row)->start);
}

static void get_start(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_MOMENT;
	datum->moment = record_of(row)->start;
}

static void get_end(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_MOMENT;
	datum->moment = record_of(row)->end;
}

static void get_elapsed(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_DURATION;
	datum->moment = moment_since(&record_of(row)->end, &record_of(row)->start);
}

static void get_full_time(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	put_full_time(&datum->text, shown_clock(row->view), &record_of(row)->start);
}

static void get_clock_time(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	put_clock_time(&datum->text, shown_clock(row->view), &record_of(row)->start);
}

static const char *clock_title(const struct view *view)
{
	static const char *const titles[NR_CLOCK_KINDS] = { "", "UTC", "MONOTONIC", "BOOTTIME" };

	return titles[shown_clock(view)];
}

static void get_start_ns(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row->scope.account->timed,
			 moment_in_run(row->scope.account, record_of(row)->start).elapsed);
}

static void get_end_ns(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row->scope.account->timed,
			 moment_in_run(row->scope.account, record_of(row)->end).elapsed);
}

static void get_start_jiffies(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true,
			 moment_in_run(row->scope.account, record_of(row)->start).jiffies);
}

static void get_end_jiffies(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true,
			 moment_in_run(row->scope.account, record_of(row)->end).jiffies);
}

static const struct identity_column identity[] = {
	{ get_start, "start" },
	{ get_end, "end" },
	{ get_elapsed, "elapsed" },
	{ get_full_time, NULL, "time" },
	{ get_start_ns, NULL, "start_ns" },
	{ get_end_ns, NULL, "end_ns" },
	{ get_start_jiffies, NULL, "start_jiffies" },
	{ get_end_jiffies, NULL, "end_jiffies" },
	{ get_clock_time, .title_for = clock_title, .minor = true },
	{ 0 },
};

static const struct row_kind interval_row = {
	.rank = RANK_OTHER,
	.owner = OF_CPU,
	.put_label = put_label,
	.identity = identity,
	.parts_key = "levels",
	.add_parts = add_levels,
};

static void build(struct table *table)
{
	const struct spool *spool = &table->view->intervals->spool;

	table->records = xmemdup(&(struct spool_reader){ spool }, 1, sizeof(struct spool_reader));
	table->nr_records = (size_t)spool->len;
}

static void make_row(struct table *table, size_t index, struct row *row)
{
	const struct record *record = (const void *)spool_read(table->records, index).at;

	row->record = record;
	row->scope = view_total(table->view);
	table->values.len = 0;
	load_values(table, &table->view->intervals->total_columns, record->values, &row->scope);
}

static void free_records(void *reader)
{
	spool_reader_free(reader);
	free(reader);
}

static const char *const usual_columns[] = {
	"wait_ns", "wait_per_slice_ns", "ttwu_count", "attempts", "failed", "pulled", NULL,
};

static const char *const traced_columns[] = { "wait_ns",   "wait_p99_ns", "wait_max_ns",
					      "wasted_ns", "ttwu_count",  "moves",
					      "pulled",	   NULL };

const struct table_kind interval_table = {
	.name = "time",
	.key = "intervals",
	.obeys = OBEYS_LEVEL | OBEYS_COLUMNS | OBEYS_CGROUP | OBEYS_PID | OBEYS_TASKS | OBEYS_CLOCK,
	.for_workload = &thread_table,
	.heading = "FROM",
	.labels_are_numbers = true,
	.rows = &interval_row,
	.usual_columns = usual_columns,
	.traced_columns = traced_columns,
	.owners = OF_CPU | OF_DOMAIN | OF_BUS,
	.requested_owners = OF_CPU | OF_DOMAIN | OF_BUS,
	.build = build,
	.make_row = make_row,
	.free_records = free_records,
};
