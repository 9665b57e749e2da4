/* A trace's migrations: a row for each level and cause, and one for each pair of CPUs. */
#include "lib/human.h"
#include "report/sources/trace/trace.h"
#include "report/tables/table.h"

static const struct logged_move *move_of(const struct row *row)
{
	return row->record;
}

static const struct level *level_of(const struct row *row)
{
	return move_of(row)->level == UINT16_MAX
		       ? NULL
		       : &row->view->account->levels.at[move_of(row)->level];
}

static void put_level(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width, (void)ascii;
	if (level_of(row))
		level_put_name(out, level_of(row));
	else
		buf_puts(out, "none");
}

static void get_level(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, level_of(row) ? level_of(row)->name : NULL);
}

static void get_cause(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, move_cause_names[move_of(row)->cause]);
}

static void get_from(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, move_of(row)->from);
}

static void get_to(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, move_of(row)->to);
}

static void get_count(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, move_of(row)->count);
}

static void get_count_text(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row->scope.member.bounds ? ">=" : "");
	buf_puts(&datum->text, human_count(move_of(row)->count).text);
}

static void get_complete(const struct row *row, struct datum *datum)
{
	datum_set_flag(datum, !row->scope.member.bounds);
}

static const struct identity_column cause_identity[] = {
	{ get_level, "level", "level" }, { get_cause, "cause", "cause", "CAUSE" },
	{ get_count, "count", "count" }, { get_count_text, .title = "MOVES" },
	{ get_complete, "complete" },	 { 0 },
};

static const struct identity_column pair_identity[] = {
	{ get_from, "from", "from", "FROM" },
	{ get_to, "to", "to", "TO" },
	{ get_count, "count", "count" },
	{ get_count_text, .title = "MOVES" },
	{ 0 },
};

static const struct row_kind cause_row = { RANK_OTHER, .put_label = put_level,
					   .identity = cause_identity },
			     pair_row = { RANK_OTHER, .put_label = put_level,
					  .identity = pair_identity };

static int innermost_first(const void *left, const void *right, void *levels)
{
	const struct logged_move *a = left, *b = right;

	if (a->level == b->level)
		return COMPARE(a->cause, b->cause);
	if (a->level == UINT16_MAX || b->level == UINT16_MAX)
		return COMPARE(a->level, b->level);
	return COMPARE(levels_position(levels, a->level), levels_position(levels, b->level));
}

static int most_first(const void *left, const void *right, void *levels)
{
	const struct logged_move *a = left, *b = right;

	(void)levels;
	if (a->count != b->count)
		return COMPARE(b->count, a->count);
	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

static void build(struct table *table)
{
	const struct selection selection = view_selection(table->view);
	const bool by_pair = table->kind->rows == &pair_row;
	struct moves moves = { 0 };

	trace_list_moves(&moves, &selection, by_pair);
	if (moves.len)
		qsort_r(moves.at, moves.len, sizeof(*moves.at),
			by_pair ? most_first : innermost_first, (void *)&selection.account->levels);
	table->records = moves.at;
	table->nr_records = moves.len;
}

static void make_row(struct table *table, size_t index, struct row *row)
{
	const struct view *view = table->view;

	row->record = &((const struct logged_move *)table->records)[index];
	row->scope = view_member(
		view, (struct scope_member){
			      .bounds = trace_losses(view->account, &view->window, LOST_MOVES)
						? ALL_COUNTERS
						: 0 });
}

const struct table_kind migration_pair_table = {
	.key = "migration_pairs",
	.heading = "LEVEL",
	.rows = &pair_row,
	.build = build,
	.make_row = make_row,
	.free_records = free,
};

const struct table_kind migration_table = {
	.name = "migration",
	.key = "migrations",
	.obeys = OBEYS_LEVEL,
	.heading = "LEVEL",
	.rows = &cause_row,
	.followed_by = &migration_pair_table,
	.build = build,
	.add_notes = trace_note_absence,
	.make_row = make_row,
	.free_records = free,
};
