#include "report/tables/rows/decisions.h"

#include "report/sources/trace/book.h"

#define MOST_PROCESSES 100

struct records {
	struct decision_record *at;
	size_t len, cap;
};

static const struct decision_record *record_of(const struct row *row)
{
	return row->record;
}

static void get_level(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row->view->account->levels.at[record_of(row)->level].name);
}

static void get_idle_type(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, idle_type_names[record_of(row)->idle_type]);
}

static void get_outcome(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, outcome_names[record_of(row)->outcome]);
}

static void get_reason(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, refusal_names[record_of(row)->reason]);
}

static void get_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, record_of(row)->process.name);
}

static void get_pid(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, record_of(row)->process.pid, record_of(row)->process.pid);
}

static void get_choice(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, wake_choice_names[record_of(row)->choice]);
}

static void get_target(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, wake_target_names[record_of(row)->target]);
}

static void get_idle_cpu(const struct row *row, struct datum *datum)
{
	static const char *const names[NR_IDLE_CPUS] = { NULL, "same-cache", "other-cache" };

	datum_set_text(datum, names[record_of(row)->idle_cpu]);
}

static void get_idle_cpu_allowed(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, record_of(row)->target == TARGET_BUSY &&
				      record_of(row)->idle_cpu != IDLE_CPU_NONE);
}

static void get_count(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, record_of(row)->count.kind != VALUE_ABSENT,
			 record_of(row)->count.count);
}

static void get_share(const struct row *row, struct datum *datum)
{
	datum_set_real(datum, 100 * record_of(row)->share);
}

static void get_complete(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, !row->scope.member.bounds);
}

static void keep(struct table *table, const struct records *records)
{
	table->records = records->at;
	table->nr_records = records->len;
}

static void build_outcomes(struct table *table)
{
	AUTO_TABLE struct table levels = { 0 };
	struct records records = { 0 };

	table_build(&levels, &level_table, table->view);
	vec_for_each(level, &levels.rows) {
		for (enum idle_type type = 0; type < NR_IDLE_TYPES; type++) {
			const struct outcomes outcomes = outcomes_of(&level->scope, 1U << type);

			for (enum attempt_outcome i = 0; i < NR_OUTCOMES; i++)
				if (outcome_is_known(table->view->account, i))
					*vec_add(&records) = (struct decision_record){
						level->scope.level, type, i,
						.count = outcomes.counts[i],
						.share = outcomes.shares[i]
					};
		}
	}
	keep(table, &records);
}

static void build_refusals(struct table *table)
{
	AUTO_TABLE struct table levels = { 0 };
	struct records records = { 0 };

	if (!account_has_probe(table->view->account, PROBE_REFUSALS))
		return;
	table_build(&levels, &level_table, table->view);
	vec_for_each(level, &levels.rows) {
		const struct refusals refusals = refusals_of(&level->scope, WHEN_ANY);

		array_for_each(reason, refusals.order)
			*vec_add(&records) =
				(struct decision_record){ level->scope.level, .reason = *reason,
							  .count = refusals.counts[*reason] };
	}
	keep(table, &records);
}

static int most_refused_first(const void *left, const void *right)
{
	const struct decision_record *a = left, *b = right;

	if (a->count.count != b->count.count)
		return COMPARE(b->count.count, a->count.count);
	if (a->process.pid != b->process.pid)
		return COMPARE(a->process.pid, b->process.pid);
	return a->reason != b->reason ? COMPARE(a->reason, b->reason)
				      : strcmp(a->process.name, b->process.name);
}

static void build_processes(struct table *table)
{
	const struct scope total = view_total(table->view);
	struct records records = { 0 };

	for (enum refusal reason = 0; reason < REFUSAL_RUNNING; reason++) {
		AUTO_TALLY struct party_tally tally = { 0 };
		const bool is_exact = tally_refused(&tally, &total, reason);

		vec_for_each(process, &tally.all)
			*vec_add(&records) = (struct decision_record){
				.reason = reason,
				.process = *process,
				.count = { VALUE_COUNT, !is_exact,
					   .count = (uint64_t)MIN(process->amount, 0x1p63) }
			};
	}
	vec_sort(&records, most_refused_first);
	records.len = MIN(records.len, MOST_PROCESSES);
	keep(table, &records);
}

static void build_placements(struct table *table)
{
	const struct scope total = view_total(table->view);
	struct records records = { 0 };

	if (!account_has_probe(total.account, PROBE_PLACEMENTS))
		return;
	for (enum wake_choice choice = 0; choice < NR_CHOICES; choice++)
		for (enum wake_target target = 0; target < NR_TARGETS; target++)
			for (enum idle_cpu idle = 0;
			     idle < NR_IDLE_CPUS && placement_can_occur(target, idle); idle++)
				*vec_add(&records) = (struct decision_record){
					.choice = choice,
					.target = target,
					.idle_cpu = idle,
					.count = counter_value(
						&total,
						wakeup_counter(total.account,
							       PLACEMENT_AT(choice, target, idle)))
				};
	keep(table, &records);
}

static void make_row(struct table *table, size_t index, struct row *row)
{
	const struct decision_record *record =
		&((const struct decision_record *)table->records)[index];
	const bool is_exact = record->count.kind != VALUE_ABSENT && !record->count.bound;

	row->record = record;
	row->scope = view_member(table->view,
				 (struct scope_member){ .bounds = is_exact ? 0 : ALL_COUNTERS });
}

static void add_notes(const struct selection *selection, struct notes *notes)
{
	if (!trace_state(selection->account)->wants_decisions && selection->account->levels.len)
		notes_add(notes, "outcomes-from-counters", NULL,
			  "These are from the counters, and have shares only where those are "
			  "exact. An attempt that found only pinned tasks is "
			  "in no-busiest-group or not-its-turn, and a failure has no reason. "
			  "'record --decisions' measures those, and where wake-ups went.");
}

/* People read these as report/decision_blocks.c lays them out, so the rows have no labels. */
/* clang-format off */
#define TABLE(its_key, its_build, ...) \
	.key = (its_key), .build = (its_build), .make_row = make_row, .free_records = free, \
	.rows = &(const struct row_kind){ RANK_OTHER, .identity = (const struct identity_column[]){ \
		__VA_ARGS__, { get_count, "count", "count" }, { get_complete, "complete" }, { 0 } } }

static const struct table_kind placement_table = {
	TABLE("placements", build_placements, { get_choice, "choice" }, { get_target, "target" },
	      { get_idle_cpu, "idle_cpu" }, { get_idle_cpu_allowed, "idle_cpu_allowed" }),
};

const struct table_kind refused_process_table = {
	TABLE("refused_processes", build_processes, { get_name, "name" }, { get_pid, "pid" },
	      { get_reason, "reason" }),
	.followed_by = &placement_table,
};

static const struct table_kind refusal_table = {
	TABLE("refusals", build_refusals, { get_level, "level" }, { get_reason, "reason" }),
	.followed_by = &refused_process_table,
};

const struct table_kind decision_table = {
	TABLE("decisions", build_outcomes, { get_level, "level", "level" },
	      { get_idle_type, "idle_type", "idle_type" }, { get_outcome, "outcome", "outcome" },
	      { get_share, "share_pct", "share_pct" }),
	.name = "decision",
	.obeys = OBEYS_LEVEL,
	.followed_by = &refusal_table,
	.add_notes = add_notes,
};
/* clang-format on */
