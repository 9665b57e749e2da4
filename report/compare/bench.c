#include "report/compare/bench.h"

#include "report/compare/bench_notes.h"
#include "report/compare/compare.h"
#include "report/compare/shown_rows.h"
#include "report/compare/thresholds.h"
#include "report/compare/untested.h"

int bench_table_lay_out(struct bench_table *table, struct error *err)
{
	const size_t *others = &table->layout.other_runs;

	if (bench_layout_make(&table->layout, &table->inputs, table->pools, err) < 0)
		return -1;
	if (*others)
		notes_add(&table->notes, "runs-left-out", NULL,
			  "Left out %zu run%s that 'bench' did not make.", *others,
			  plural(*others));
	return 0;
}

static void add_side(struct bench_table *table, struct bench_row *row, size_t place)
{
	const struct bench_label *column = &table->layout.columns.at[place];
	struct compared_side side = { .place = place };
	const struct run_summary *last_finished = NULL;
	size_t good = 0;

	vec_for_each(placed, &table->layout.runs) {
		const struct run_summary *run = placed->run;

		if (placed->row != row->label->id || placed->column != column->id)
			continue;
		/* One that was cut short says nothing of its combination. */
		if (run->info.outcome.has_status && !run->info.outcome.interrupted)
			last_finished = run;
		good += run->succeeded;
	}
	*vec_add(&row->failed) = !good && last_finished;
	if (!good && last_finished)
		bench_note_why_failed(table, last_finished, row->label, column);
	if (!good)
		return;
	vec_for_each(placed, &table->layout.runs) {
		if (placed->row == row->label->id && placed->column == column->id) {
			*vec_add(&side.runs) = *placed->run;
			*placed->run = (struct run_summary){ 0 };
		}
	}
	side.label = xstrdup(column->text);
	side.is_part = side.runs.at[0].variant_label.len;
	*vec_add(&row->comparison.sides) = side;
}

static void take_failures(struct bench_table *table, const struct bench_row *row)
{
	const char *comma = *row->label->text ? ", " : "";

	for (size_t column = 0; table->thresholds->len && column < table->layout.columns.len;
	     column++)
		if (bench_row_side(row, column) == SIZE_MAX)
			*vec_add(&table->failures) = xasprintf(
				"%s%s%s: it has no good run, so --fail-on cannot pass",
				row->label->text, comma, table->layout.columns.at[column].text);
	for (size_t i = 0; bench_row_has_base(row) && i < row->comparison.failures.len; i++)
		*vec_add(&table->failures) = xasprintf("%s%s%s", row->label->text, comma,
						       row->comparison.failures.at[i]);
}

static int make_row(struct bench_table *table, struct bench_row *row, struct error *err)
{
	row->comparison.query = &table->row_query;
	row->comparison.is_of_bench = true;
	row->comparison.table_scores = &table->scores;
	row->comparison.shows_only_named = !table->shows_counters;
	row->comparison.all_pairs = table->layout.rows.len * (table->layout.columns.len - 1);
	for (size_t column = 0; column < table->layout.columns.len; column++)
		add_side(table, row, column);
	vec_for_each(threshold, table->thresholds)
		if (comparison_add_thresholds(&row->comparison, *threshold, err) < 0)
			return -1;
	if (row->comparison.sides.len && comparison_make(&row->comparison, err) < 0)
		return -1;
	bench_take_notes(table, row);
	take_failures(table, row);
	vec_for_each(setting, &row->comparison.settings)
		bench_take_setting(table, &row->comparison, setting);
	return 0;
}

static void add_once(struct strings *keys, const char *key)
{
	vec_for_each(known, keys)
		if (streq(*known, key))
			return;
	*vec_add(keys) = key;
}

static void list_scores(struct bench_table *table)
{
	vec_for_each(placed, &table->layout.runs)
		vec_for_each(score, &placed->run->info.scores)
			if (table->layout.commands.len && placed->run->succeeded)
				add_once(&table->scores, score->name);
}

/* Those of --fields; or else the scores, or without any the command's time, and what --metric and
 * --fail-on name. */
static void choose_keys(struct bench_table *table, const struct comparison *comparison)
{
	const bool is_chosen = table->query->fields;

	vec_for_each(row, &comparison->shown)
		if ((*row)->section == TOTAL_SECTION && (is_chosen || (*row)->field.is_score))
			add_once(&table->keys, (*row)->field.key);
	if (comparison->sides.len && comparison_is_headed_by_time(comparison))
		add_once(&table->keys, "workload_seconds");
	vec_for_each(row, &comparison->shown)
		if ((*row)->section == TOTAL_SECTION && (*row)->field.is_metric)
			add_once(&table->keys, (*row)->field.key);
	vec_for_each(threshold, &comparison->thresholds)
		if (threshold->row && threshold->row->section == TOTAL_SECTION)
			add_once(&table->keys, threshold->row->field.key);
}

/* A row that was not tested gets its "?" if any other was. */
static void share_tested(struct bench_table *table)
{
	bool tested = false;

	vec_for_each(row, &table->rows)
		tested |= row->comparison.tested;
	vec_for_each(row, &table->rows)
		row->comparison.tested = tested;
}

int bench_table_make(struct bench_table *table, struct error *err)
{
	struct run_shortage shortage = { 0 };

	/* A run that is shorter has done the same work, so totals are the fair comparison. */
	table->row_query = *table->query;
	table->row_query.per = table->query->per == PER_DEFAULT ? PER_RUN : table->query->per;
	bench_take_common_notes(table);
	list_scores(table);
	vec_extend(&table->rows, table->layout.rows.len);
	vec_for_each(row, &table->rows) {
		row->label = &table->layout.rows.at[row - table->rows.at];
		if (make_row(table, row, err) < 0)
			return -1;
		choose_keys(table, &row->comparison);
		if (bench_row_has_base(row))
			shortage_merge(&shortage, &row->comparison.shortage);
	}
	share_tested(table);
	bench_note_unlike_rows(table);
	if (table->thresholds->len && table->layout.columns.len == 1)
		notes_add(&table->notes, "threshold-untested", NULL,
			  "--fail-on was not checked: the table has only one column.");
	shortage_add_notes(&shortage, true, &table->notes);
	if (!table->keys.len)
		add_once(&table->keys, "workload_seconds");
	return 0;
}
