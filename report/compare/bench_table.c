#include "report/compare/bench_table.h"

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

/* For a cell that has no good run. */
static void note_why_failed(struct bench_table *table, const struct run_summary *run,
			    const struct bench_label *row, const struct bench_label *column)
{
	static const char *const reasons[] = { "workload-failed", "score-missing",
					       SETTING_CHANGED_NOTE };
	AUTO_FREE char *label = xasprintf("%s%s%s", row->text,
					  *row->text && *column->text ? ": " : "", column->text);

	array_for_each(reason, reasons) {
		vec_for_each(note, &run->notes) {
			if (streq(note->code, *reason)) {
				notes_copy_labelled(&table->notes, label, note);
				return;
			}
		}
	}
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
		note_why_failed(table, last_finished, row->label, column);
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

static bool has_message(const struct run_summary *run, const struct note *note)
{
	vec_for_each(own, &run->notes)
		if (streq(own->message, note->message))
			return true;
	return false;
}

/* One that every good run has needs no label. Call it before the rows take the runs. */
static void take_common_notes(struct bench_table *table)
{
	const struct run_summary *first = NULL;

	vec_for_each(placed, &table->layout.runs)
		first = !first && placed->run->succeeded ? placed->run : first;
	for (size_t i = 0; first && i < first->notes.len; i++) {
		bool is_common = true;

		vec_for_each(placed, &table->layout.runs)
			is_common &= !placed->run->succeeded ||
				     has_message(placed->run, &first->notes.at[i]);
		if (is_common)
			notes_copy(&table->notes, &first->notes.at[i]);
	}
}

/* The rows would mostly repeat each other's. */
static void take_notes(struct bench_table *table, const struct bench_row *row)
{
	vec_for_each(note, &row->comparison.notes) {
		if (is_shortage_note(note) ||
		    (notes_have(&table->notes, note->code) && !streq(note->code, "runs-left-out") &&
		     !streq(note->code, "threshold-untested") &&
		     !streq(note->code, "rows-inexact")))
			continue;
		notes_copy_labelled(&table->notes,
				    streq(note->code, "lengths-differ") ? "" : row->label->text,
				    note);
	}
}

/* True if the run's --set names the setting, perhaps without "sched/" or by a domain's number. */
static bool is_set_by(const struct run_summary *run, const char *setting)
{
	for (struct substr rest = substr_of(run->info.cell.column), word;
	     (word = substr_word(&rest)).len;) {
		AUTO_FREE char *name = substr_dup(substr_cut(&word, '='));

		if (word.len &&
		    substr_ends(substr_of(setting), strstr(name, "domain") ? basename(name) : name))
			return true;
	}
	return false;
}

/* The commands are compared as they were typed, before {NAME} was filled in. */
static void take_setting(struct bench_table *table, const struct comparison *comparison,
			 const struct compared_setting *setting)
{
	const bool is_command = streq(setting->name, "command");
	const struct run_summary *first = comparison->sides.at[0].runs.at;
	bool is_in_labels = true;
	char **values;

	vec_for_each(known, &table->settings)
		if (streq(known->name, setting->name))
			return;
	vec_for_each(side, &comparison->sides) {
		const char *value = setting->values[side - comparison->sides.at];

		if (is_command)
			is_in_labels &=
				streq(side->runs.at[0].info.cell.command, first->info.cell.command);
		else if (streq(setting->name, "kernel"))
			is_in_labels &= value && strstr(side->label, value);
		else
			is_in_labels &= !table->pools && is_set_by(side->runs.at, setting->name) &&
					!table->layout.has_settings_in_rows;
	}
	if (is_in_labels)
		return;
	values = xcalloc(table->layout.columns.len, sizeof(*values));
	vec_for_each(side, &comparison->sides) {
		const char *value = is_command ? side->runs.at[0].info.cell.command
					       : setting->values[side - comparison->sides.at];

		values[side->place] = value ? xstrdup(value) : NULL;
	}
	*vec_add(&table->settings) = (struct compared_setting){ setting->name, values };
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
	take_notes(table, row);
	take_failures(table, row);
	vec_for_each(setting, &row->comparison.settings)
		take_setting(table, &row->comparison, setting);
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

/* Within one batch, they can differ only as the user's --setup has it. */
static const char *setting_between_batches(const struct run_summary *one,
					   const struct run_summary *other)
{
	vec_for_each(setting, &one->info.settings) {
		const char *value = run_info_setting(&other->info, setting->name);

		if (one->info.cell.batch != other->info.cell.batch && value &&
		    !streq(value, setting->value) && !streq(setting->name, "command") &&
		    !substr_starts(substr_of(setting->name), "score "))
			return setting->name;
	}
	return NULL;
}

static void note_unlike_rows(struct bench_table *table)
{
	AUTO_FREE const struct run_summary **firsts =
		xcalloc(table->layout.columns.len, sizeof(*firsts));

	vec_for_each(row, &table->rows) {
		vec_for_each(side, &row->comparison.sides) {
			const char *name;

			firsts[side->place] =
				firsts[side->place] ? firsts[side->place] : side->runs.at;
			name = setting_between_batches(firsts[side->place], side->runs.at);
			if (!name)
				continue;
			notes_add(&table->notes, "rows-differ", NULL,
				  "The row %s differs from an earlier one in %s.", row->label->text,
				  name);
			return;
		}
	}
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
	take_common_notes(table);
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
	note_unlike_rows(table);
	if (table->thresholds->len && table->layout.columns.len == 1)
		notes_add(&table->notes, "threshold-untested", NULL,
			  "--fail-on was not checked: the table has only one column.");
	shortage_add_notes(&shortage, true, &table->notes);
	if (!table->keys.len)
		add_once(&table->keys, "workload_seconds");
	return 0;
}

const char *bench_row_command(const struct bench_table *table, const struct bench_row *row)
{
	if (table->layout.commands.len)
		return table->layout.commands.at[row->label->ranks[0]];
	return row->comparison.sides.len ? row->comparison.sides.at[0].runs.at[0].info.cell.command
					 : NULL;
}

size_t bench_row_side(const struct bench_row *row, size_t column)
{
	vec_for_each(side, &row->comparison.sides)
		if (side->place == column)
			return (size_t)(side - row->comparison.sides.at);
	return SIZE_MAX;
}

void bench_table_free(struct bench_table *table)
{
	vec_for_each(row, &table->rows) {
		comparison_free(&row->comparison);
		vec_free(&row->failed);
	}
	vec_for_each(failure, &table->failures)
		free(*failure);
	vec_free(&table->rows);
	vec_free(&table->failures);
	vec_free(&table->keys);
	vec_free(&table->scores);
	compared_settings_free(&table->settings, table->layout.columns.len);
	bench_layout_free(&table->layout);
	compared_sides_free(&table->inputs);
	notes_free(&table->notes);
}
