#include "report/tables/rows/causes.h"

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/sources/threads/threads.h"
#include "report/waiting/breakdown.h"

/* For people, unless --all. */
#define MOST_HOLDERS 5
#define LEAST_SHARE 0.005

struct record {
	enum wait_cause cause;
	const struct party *holder; /* NULL in the row of the cause itself */
	uint64_t ns;
};

struct records {
	struct breakdown breakdown;
	VEC(struct record) all;
};

static const struct record *record_of(const struct row *row)
{
	return &((const struct records *)row->record)->all.at[row->member];
}

enum wait_cause row_cause(const struct row *row)
{
	return record_of(row)->cause;
}

const struct party *row_holder(const struct row *row)
{
	return record_of(row)->holder;
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	AUTO_BUF struct buf name = { 0 };

	(void)list_width;
	if (record_of(row)->holder)
		party_put(&name, record_of(row)->holder);
	text_put_safe(out, name.len ? buf_str(&name) : wait_cause_names[record_of(row)->cause],
		      ascii);
}

static void get_cause(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, wait_cause_names[record_of(row)->cause]);
}

static void get_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, record_of(row)->holder ? record_of(row)->holder->name : NULL);
}

static void get_pid(const struct row *row, struct datum *datum)
{
	const struct party *holder = record_of(row)->holder;

	datum_set_number(datum, holder && holder->pid, holder ? holder->pid : 0);
}

static void get_cgroup(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, record_of(row)->holder ? record_of(row)->holder->cgroup : NULL);
}

static void get_cgroup_name(const struct row *row, struct datum *datum)
{
	const struct party *holder = record_of(row)->holder;

	datum->kind = DATUM_TEXT;
	if (holder && holder->cgroup && holder->kind != PARTY_CGROUP)
		cgroup_put_short_name(&datum->text, holder->cgroup);
}

static void get_policy(const struct row *row, struct datum *datum)
{
	const struct party *holder = record_of(row)->holder;

	datum->kind = DATUM_TEXT;
	if (holder && holder->kind != PARTY_CGROUP && holder->policy != POLICY_UNKNOWN)
		policy_put(&datum->text, holder->policy, holder->priority);
}

static void get_basis(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, basis_names[((const struct records *)row->record)->breakdown.basis]);
}

static void get_share(const struct row *row, struct datum *datum)
{
	const struct breakdown *breakdown = &((const struct records *)row->record)->breakdown;

	datum_set_real(datum, 100 * (double)record_of(row)->ns / (double)breakdown->wait_ns);
}

static void get_share_text(const struct row *row, struct datum *datum)
{
	get_share(row, datum);
	datum_set_text(datum, human_percent(datum->real).text);
}

static const char *share_title(const struct view *view)
{
	const struct selection selection = view_selection(view);

	if (selection.subject)
		return "SHARE";
	return breakdown_is_of_workload(&selection) ? "OF THE WORKLOAD'S" : "OF ALL";
}

static const struct identity_column identity[] = {
	{ get_cause, "cause", "cause" },
	{ get_name, "holder", "holder" },
	{ get_pid, "pid", "pid" },
	{ get_cgroup, "cgroup", "cgroup" },
	{ get_basis, "basis", "basis" },
	{ get_share, "share_pct", "share_pct" },
	{ get_share_text, .title_for = share_title, .trailing = true },
	{ get_policy, .title = "POLICY", .trailing = true },
	{ get_cgroup_name, .title = "CGROUP", .trailing = true },
	{ 0 },
};

struct holder_search {
	struct subject *subject;
	uint64_t most_ran_ns;
};

static void find_busiest(void *context, const struct thread *thread)
{
	struct holder_search *search = context;

	if (thread->counters[CPU_RQ_CPU_TIME] < search->most_ran_ns)
		return;
	search->most_ran_ns = thread->counters[CPU_RQ_CPU_TIME];
	search->subject->start_ticks = thread->latest->start_ticks;
}

/* A holder has no start time. Of the processes with its pid, it is the one that ran most. */
static bool get_subject(const struct row *row, struct subject *subject)
{
	const struct party *holder = record_of(row)->holder;
	struct selection selection = view_selection(row->view);

	if (!holder || (!holder->pid && holder->kind != PARTY_CGROUP))
		return false;
	*subject = holder->pid ? (struct subject){ SUBJECT_PROCESS, holder->pid }
			       : (struct subject){ SUBJECT_CGROUP, .cgroup = holder->cgroup };
	selection.subject = subject;
	if (holder->pid)
		threads_visit(&selection, THREADS_ACTIVE, find_busiest,
			      &(struct holder_search){ subject });
	return true;
}

static const struct row_kind cause_row = {
	.rank = RANK_OTHER,
	.owner = OF_CPU,
	.put_label = put_label,
	.identity = identity,
	.get_subject = get_subject,
};

static int most_first(const void *left, const void *right, void *context)
{
	const uint64_t *causes = context;
	const struct record *a = left, *b = right;

	if (a->cause != b->cause)
		return causes[a->cause] != causes[b->cause]
			       ? COMPARE(causes[b->cause], causes[a->cause])
			       : COMPARE(a->cause, b->cause);
	return a->holder && b->holder ? COMPARE(a->holder, b->holder)
				      : COMPARE(!b->holder, !a->holder);
}

static void list_records(struct records *records, const struct view *view)
{
	const struct breakdown *breakdown = &records->breakdown;
	const bool all = view->query->all || view->query->detail != DETAIL_USUAL;

	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		const struct parties *holders = &breakdown->holders[cause].all;

		if (!breakdown->causes[cause])
			continue;
		*vec_add(&records->all) = (struct record){ cause, NULL, breakdown->causes[cause] };
		vec_for_each(holder, holders)
			if (holder->amount > 0 &&
			    (all || (holder < holders->at + MOST_HOLDERS &&
				     holder->amount >= LEAST_SHARE * (double)breakdown->wait_ns)))
				*vec_add(&records->all) =
					(struct record){ cause, holder, (uint64_t)holder->amount };
	}
	if (records->all.len)
		qsort_r(records->all.at, records->all.len, sizeof(*records->all.at), most_first,
			(void *)breakdown->causes);
}

static void build(struct table *table)
{
	const struct selection selection = view_selection(table->view);
	struct records *records = xcalloc(1, sizeof(*records));
	uint32_t parent = NO_ROW;

	table->records = records;
	breakdown_make(&records->breakdown, &selection);
	list_records(records, table->view);
	vec_for_each(record, &records->all) {
		const bool lacks_time = records->breakdown.unnamed_ns && record->holder &&
					record->cause != CAUSE_QUOTA;
		const struct scope_member member = {
			&waiting_counters(selection.account)[THREAD_WAIT_NS], &record->ns, 1,
			records->breakdown.is_bound || lacks_time,
			.is_estimate =
				waiting_counters(selection.account)[THREAD_CAUSES + record->cause]
					.is_estimate
		};
		struct row *row = table_add(table, &cause_row, record->holder ? parent : NO_ROW,
					    view_member(table->view, member));

		row->record = records;
		row->member = row->id;
		parent = record->holder ? parent : row->id;
	}
}

static void free_records(void *data)
{
	struct records *records = data;

	breakdown_free(&records->breakdown);
	vec_free(&records->all);
	free(records);
}

static const char *const usual_columns[] = { "wait_ns", NULL };

const struct table_kind cause_table = {
	.name = "cause",
	.key = "causes",
	.obeys = OBEYS_CGROUP | OBEYS_PID | OBEYS_TASKS | OBEYS_COLUMNS,
	.heading = "CAUSE",
	.rows = &cause_row,
	.usual_columns = usual_columns,
	.build = build,
	.add_notes = breakdown_add_notes,
	.free_records = free_records,
};
