/* A row for each thread that ran or waited, the most waiting first. */
#include "report/tables/table.h"
#include <math.h>

#include "report/tables/thread_list.h"

static void get_tid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_thread(row)->tid);
}

static void get_state(const struct row *row, struct datum *datum)
{
	const char state[] = { row_thread(row)->state, '\0' };

	datum_set_text(datum, state[0] ? state : NULL);
}

static void get_cpu(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row_thread(row)->cpu < MAX_CPUS, row_thread(row)->cpu);
}

static bool has_policy(const struct row *row)
{
	return row_thread(row)->policy != POLICY_UNKNOWN;
}

static void get_policy(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, has_policy(row) ? policy_name(row_thread(row)->policy) : NULL);
}

static void get_priority(const struct row *row, struct datum *datum)
{
	datum_set_real(datum, has_policy(row) ? (double)row_thread(row)->priority : NAN);
}

static void get_policy_in_words(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	if (has_policy(row))
		policy_put(&datum->text, row_thread(row)->policy, row_thread(row)->priority);
}

static const struct identity_column identity[] = {
	{ get_tid, "tid", "tid", "TID", .in_label = "/" },
	{ row_get_pid, "pid", "pid", "PID" },
	{ row_get_task_name, "name", "name" },
	{ get_state, "state", "state", "S", .follows_values = true },
	{ get_cpu, "cpu", "cpu", "CPU", .follows_values = true },
	{ row_get_span, "allowed", "allowed", "ALLOWED", .in_label = " on ", .trailing = true },
	{ row_get_exited, "exited" },
	{ get_policy, "policy", "policy", .follows_values = true },
	{ get_priority, "priority", "priority", .follows_values = true },
	{ get_policy_in_words, .title = "POLICY", .trailing = true },
	{ row_get_cgroup, "cgroup", "cgroup", .follows_values = true },
	{ row_get_cgroup_name, .title = "CGROUP", .trailing = true },
	{ row_get_in_workload, "workload" },
	{ 0 },
};

static bool get_subject(const struct row *row, struct subject *subject)
{
	*subject = (struct subject){ SUBJECT_THREAD, row_thread(row)->tid,
				     row_thread(row)->start_ticks };
	return true;
}

static const struct row_kind thread_row = {
	.rank = RANK_OTHER,
	.owner = OF_CPU,
	.put_label = thread_list_put_label,
	.identity = identity,
	.get_subject = get_subject,
};

static void build(struct table *table)
{
	thread_list_open(table, THREADS_LISTED, false);
	thread_list_finish(table);
}

const struct table_kind thread_table = {
	.name = "thread",
	.key = "threads",
	.obeys = OBEYS_CGROUP | OBEYS_PID | OBEYS_TASKS | OBEYS_COLUMNS,
	.heading = "THREAD",
	.rows = &thread_row,
	.usual_columns = thread_list_columns,
	.traced_columns = thread_list_traced_columns,
	.build = build,
	.add_notes = threads_note_sampling,
	.make_row = thread_list_make_row,
	.free_records = thread_list_free,
};
