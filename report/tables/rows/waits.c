#include "report/tables/rows/waits.h"

#include "lib/clock.h"
#include "lib/human.h"
#include "report/sources/threads/workload_waits.h"
#include "report/tables/time_text.h"

#define MOST_ROWS 100
/* A task that ran for less of the wait than this part is left out of the text. */
#define NAMED_PARTS 10

const struct long_wait *row_wait(const struct row *row)
{
	return row->record;
}

/* Of a task whose tid is 0. Any other such is outside the recorder's PID namespace. */
static bool is_idle_task(const char *name)
{
	return substr_starts(substr_of(name), "swapper");
}

static void put_task(struct buf *out, const char *name, uint32_t tid)
{
	if (tid)
		buf_printf(out, "%s/%u", name, tid);
	else
		buf_puts(out, is_idle_task(name) ? "the idle task" : name);
}

/* True if the trace lacks who ran for much of it. That may have been those that it names too. */
static bool lacks_holders(const struct long_wait *wait)
{
	uint64_t rest_ns = minus_or_zero(wait->wait_ns, wait->throttled_ns + wait->budget_ns);

	for (uint32_t i = 0; i < wait->nr_ran_instead; i++)
		rest_ns = minus_or_zero(rest_ns, wait->ran_instead[i].ns);
	return rest_ns > wait->wait_ns / NAMED_PARTS;
}

static bool is_worth_naming(const struct long_wait *wait, uint32_t i)
{
	return wait->ran_instead[i].ns >= wait->wait_ns / NAMED_PARTS;
}

/* "hog/7 (2 ms)", or "hog (3 tasks, 5 ms)" for it and the later ones of its name. */
static void put_namesakes(struct buf *out, const struct long_wait *wait, uint32_t first)
{
	const struct ran_instead *task = &wait->ran_instead[first];
	uint64_t ns = task->ns;
	uint32_t count = 1;

	for (uint32_t i = first + 1; i < wait->nr_ran_instead && is_worth_naming(wait, i); i++) {
		if (streq(wait->ran_instead[i].name, task->name)) {
			ns += wait->ran_instead[i].ns;
			count++;
		}
	}
	if (count > 1) {
		buf_printf(out, "%s (%u tasks, ", task->name, count);
	} else {
		put_task(out, task->name, task->tid);
		buf_puts(out, " (");
	}
	buf_printf(out, "%s%s)", lacks_holders(wait) ? ">=" : "", human_time((double)ns).text);
}

static bool is_first_of_name(const struct long_wait *wait, uint32_t index)
{
	for (uint32_t i = 0; i < index; i++)
		if (streq(wait->ran_instead[i].name, wait->ran_instead[index].name))
			return false;
	return true;
}

/* "a quota (80 ms), hog/7 (2 ms)" */
static void put_causes(struct buf *out, const struct long_wait *wait, uint32_t most)
{
	const size_t start = out->len;

	if (wait->throttled_ns)
		buf_printf(out, "a quota (%s)", human_time((double)wait->throttled_ns).text);
	if (wait->budget_ns)
		buf_printf(out, "its budget (%s)", human_time((double)wait->budget_ns).text);
	for (uint32_t i = 0; i < wait->nr_ran_instead && most; i++) {
		if (out->len > start && !is_worth_naming(wait, i))
			break;
		if (!is_first_of_name(wait, i))
			continue;
		buf_puts(out, out->len > start ? ", " : "");
		put_namesakes(out, wait, i);
		most--;
	}
}

static struct moment start_of(const struct view *view, const struct long_wait *wait)
{
	const struct selection selection = view_selection(view);

	return trace_moment(&selection, wait->start_ns);
}

void put_long_wait(struct buf *out, const struct view *view, const struct long_wait *wait)
{
	const struct moment start = start_of(view, wait);

	put_task(out, wait->name, wait->tid);
	buf_printf(out, " %s %s on CPU %u from ", wait->is_open ? "had waited" : "waited",
		   human_time((double)wait->wait_ns).text, wait->cpu);
	put_offset(out, view->account, &start);
	buf_puts(out,
		 wait->nr_ran_instead || wait->throttled_ns || wait->budget_ns ? ", behind " : "");
	put_causes(out, wait, 2);
	if (wait->idle_cpu != NO_CPU)
		buf_printf(out, ", while CPU %u idled", wait->idle_cpu);
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width;
	text_put_safe(out, row_wait(row)->name, ascii);
}

static void get_tid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row_wait(row)->tid, row_wait(row)->tid);
}

static void get_pid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row_wait(row)->pid, row_wait(row)->pid);
}

static void get_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row_wait(row)->name);
}

static void get_cgroup(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row_wait(row)->cgroup);
}

static void get_cpu(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_wait(row)->cpu);
}

static void get_start(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_MOMENT;
	datum->moment = start_of(row->view, row_wait(row));
}

static void get_start_seconds(const struct row *row, struct datum *datum)
{
	datum_set_real(datum,
		       (double)moment_in_run(row->view->account, start_of(row->view, row_wait(row)))
				       .elapsed /
			       NS_PER_SECOND);
}

static void get_offset(const struct row *row, struct datum *datum)
{
	const struct moment start = start_of(row->view, row_wait(row));

	datum->kind = DATUM_TEXT;
	datum->real = (double)start.elapsed;
	put_offset(&datum->text, row->view->account, &start);
}

static void get_wait(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_wait(row)->wait_ns);
}

static void get_wait_text(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row_wait(row)->is_open ? ">=" : "");
	datum->real = (double)row_wait(row)->wait_ns;
	buf_puts(&datum->text, human_time(datum->real).text);
}

static void get_throttled(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_wait(row)->throttled_ns);
}

static void get_budget(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row_wait(row)->budget_ns);
}

static void get_open(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, row_wait(row)->is_open);
}

static void get_idle_cpu(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, row_wait(row)->idle_cpu != NO_CPU, row_wait(row)->idle_cpu);
}

static void get_ran_instead(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	put_causes(&datum->text, row_wait(row), MOST_RAN_INSTEAD);
}

static const struct identity_column identity[] = {
	{ get_tid, "tid", "tid", "TID", .in_label = "/" },
	{ get_pid, "pid", "pid" },
	{ get_name, "name", "name" },
	{ get_cgroup, "cgroup", "cgroup" },
	{ get_wait_text, .title = "WAITED" },
	{ get_cpu, "cpu", "cpu", "CPU" },
	{ get_start, "start" },
	{ get_start_seconds, NULL, "start_seconds" },
	{ get_offset, .title = "FROM" },
	{ get_wait, "wait_ns", "wait_ns" },
	{ get_throttled, "throttled_ns", "throttled_ns" },
	{ get_budget, "budget_ns", "budget_ns", .follows_values = true },
	{ get_open, "open", "open" },
	{ get_idle_cpu, "idle_cpu", "idle_cpu", "IDLE-CPU" },
	{ get_ran_instead, NULL, "ran_instead", "BEHIND", .trailing = true },
	{ 0 },
};

static const struct ran_instead *other_of(const struct row *row)
{
	return row->record;
}

static void get_other_tid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, other_of(row)->tid || is_idle_task(other_of(row)->name),
			 other_of(row)->tid);
}

static void get_other_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, other_of(row)->name);
}

static void get_other_ns(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, other_of(row)->ns);
}

static const struct identity_column other_identity[] = {
	{ get_other_tid, "tid" },
	{ get_other_name, "name" },
	{ get_other_ns, "ns" },
	{ 0 },
};

static const struct row_kind other_row = { .rank = RANK_OTHER, .identity = other_identity };

static void add_others(struct table *parts, const struct row *row)
{
	for (uint32_t i = 0; i < row_wait(row)->nr_ran_instead; i++)
		table_add(parts, &other_row, NO_ROW, row->scope)->record =
			&row_wait(row)->ran_instead[i];
}

static const struct row_kind wait_row = {
	.rank = RANK_OTHER,
	.put_label = put_label,
	.identity = identity,
	.parts_key = "ran_instead",
	.add_parts = add_others,
};

static void build(struct table *table)
{
	const struct selection selection = view_selection(table->view);
	struct long_waits waits = { 0 };

	if (selection.subject || query_picks_workload(table->view->query))
		workload_list_worst(&waits, &selection, MOST_ROWS);
	else
		trace_list_worst(&waits, &selection, NULL, MOST_ROWS);
	table->records = waits.at;
	vec_for_each(wait, &waits)
		table_add(table, &wait_row, NO_ROW,
			  view_member(table->view, (struct scope_member){ 0 }))
			->record = wait;
}

const struct table_kind wait_table = {
	.name = "wait",
	.key = "worst_waits",
	.obeys = OBEYS_CGROUP | OBEYS_PID | OBEYS_TASKS,
	.heading = "THREAD",
	.rows = &wait_row,
	.build = build,
	.add_notes = trace_note_worst,
	.free_records = free,
};
