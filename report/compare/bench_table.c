#include "report/compare/bench_table.h"

#include "report/compare/compare.h"
#include "report/compare/thresholds.h"

#define MOST_LABELS 1000

static size_t find_label(const struct bench_labels *labels, const char *text)
{
	size_t i = 0;

	while (i < labels->len && !streq(labels->at[i].text, text))
		i++;
	return i;
}

static void add_label(struct bench_labels *labels, const char *text, uint32_t place)
{
	const size_t seen = labels->len;

	if (find_label(labels, text) == seen)
		*vec_add(labels) = (struct bench_label){ xstrdup(text), place, seen };
}

static int by_place(const void *left, const void *right)
{
	const struct bench_label *a = left, *b = right;

	return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a->seen, b->seen);
}

static int list_labels(struct bench_table *table, struct error *err)
{
	size_t others = 0;

	vec_for_each(run, &table->runs) {
		const struct bench_cell *cell = &run->info.cell;

		others += !cell->column;
		if (!cell->column)
			continue;
		add_label(&table->row_labels, cell->row, cell->row_place);
		add_label(&table->columns, cell->column, cell->column_place);
		if (table->row_labels.len * table->columns.len > MOST_LABELS)
			return error_set(err, "%s has more than %d combinations", table->name,
					 MOST_LABELS);
	}
	if (!table->columns.len)
		return error_set(
			err,
			"diff needs two inputs or more, or one that 'bench' made, which %s is not",
			table->name);
	if (others)
		notes_add(&table->notes, "runs-left-out", NULL,
			  "Left out %zu run%s that 'bench' did not make.", others, plural(others));
	vec_sort(&table->row_labels, by_place);
	vec_sort(&table->columns, by_place);
	return 0;
}

static bool is_in_cell(const struct run_summary *run, const char *row, const char *column)
{
	return run->info.cell.column && streq(run->info.cell.row, row) &&
	       streq(run->info.cell.column, column);
}

static void add_side(struct bench_table *table, struct bench_row *row, size_t column)
{
	const char *label = table->columns.at[column].text;
	struct compared_side *side = NULL;
	size_t all = 0;

	vec_for_each(run, &table->runs) {
		if (!is_in_cell(run, row->label, label))
			continue;
		/* One that was cut short says nothing of its combination. */
		all += run->info.outcome.has_status && !run->info.outcome.interrupted;
		if (run->succeeded && !side)
			*(side = vec_add(&row->comparison.sides)) =
				(struct compared_side){ label, column };
	}
	*vec_add(&row->failed) = side ? 0 : all;
	vec_for_each(run, &table->runs) {
		if (side && is_in_cell(run, row->label, label)) {
			*vec_add(&side->runs) = *run;
			*run = (struct run_summary){ 0 };
		}
	}
}

/* The rows would mostly repeat each other's. */
static void take_notes(struct bench_table *table, const struct bench_row *row)
{
	static const char *const of_all[] = { "noise-unknown", "too-few-runs", "lengths-differ" };

	vec_for_each(note, &row->comparison.notes) {
		bool is_known = false, is_of_all = !*row->label;

		vec_for_each(earlier, &table->notes)
			is_known |= streq(earlier->code, note->code);
		array_for_each(code, of_all)
			is_of_all |= streq(*code, note->code);
		if (is_known && !streq(note->code, "runs-left-out") &&
		    !streq(note->code, "threshold-untested"))
			continue;
		if (is_of_all)
			notes_copy(&table->notes, note);
		else
			notes_copy_labelled(&table->notes, row->label, note);
	}
}

static void take_failures(struct bench_table *table, const struct bench_row *row)
{
	const char *comma = *row->label ? ", " : "";

	for (size_t column = 0; table->thresholds->len && column < table->columns.len; column++)
		if (bench_row_side(row, column) == SIZE_MAX)
			*vec_add(&table->failures) =
				xasprintf("%s%s%s: it has no good run, so --fail-on cannot pass",
					  row->label, comma, table->columns.at[column].text);
	for (size_t i = 0; bench_row_has_base(row) && i < row->comparison.failures.len; i++)
		*vec_add(&table->failures) =
			xasprintf("%s%s%s", row->label, comma, row->comparison.failures.at[i]);
}

static int make_row(struct bench_table *table, struct bench_row *row, struct error *err)
{
	row->comparison.query = &table->row_query;
	row->comparison.all_pairs = table->row_labels.len * (table->columns.len - 1);
	for (size_t column = 0; column < table->columns.len; column++)
		add_side(table, row, column);
	vec_for_each(threshold, table->thresholds)
		if (comparison_add_thresholds(&row->comparison, *threshold, err) < 0)
			return -1;
	if (row->comparison.sides.len && comparison_make(&row->comparison, err) < 0)
		return -1;
	take_notes(table, row);
	take_failures(table, row);
	return 0;
}

static void add_key(struct bench_table *table, const char *key)
{
	vec_for_each(known, &table->keys)
		if (streq(*known, key))
			return;
	*vec_add(&table->keys) = key;
}

/* Those of --fields; or else the scores, or without any the command's time, and what --metric and
 * --fail-on name. */
static void choose_keys(struct bench_table *table, const struct comparison *comparison)
{
	const bool is_chosen = table->query->fields;

	vec_for_each(row, &comparison->shown)
		if ((*row)->section == TOTAL_SECTION && (is_chosen || (*row)->field.is_score))
			add_key(table, (*row)->field.key);
	if (!table->keys.len && comparison->sides.len)
		add_key(table, "workload_seconds");
	vec_for_each(row, &comparison->shown)
		if ((*row)->section == TOTAL_SECTION && (*row)->field.is_metric)
			add_key(table, (*row)->field.key);
	vec_for_each(threshold, &comparison->thresholds)
		if (threshold->row && threshold->row->section == TOTAL_SECTION)
			add_key(table, threshold->row->field.key);
}

int bench_table_make(struct bench_table *table, struct error *err)
{
	/* A run that is shorter has done the same work, so totals are the fair comparison. */
	table->row_query = *table->query;
	table->row_query.per = table->query->per == PER_DEFAULT ? PER_RUN : table->query->per;
	if (list_labels(table, err) < 0)
		return -1;
	vec_extend(&table->rows, table->row_labels.len);
	vec_for_each(row, &table->rows) {
		row->label = table->row_labels.at[row - table->rows.at].text;
		if (make_row(table, row, err) < 0)
			return -1;
		choose_keys(table, &row->comparison);
	}
	if (!table->keys.len)
		add_key(table, "workload_seconds");
	return 0;
}

size_t bench_row_side(const struct bench_row *row, size_t column)
{
	vec_for_each(side, &row->comparison.sides)
		if (side->place == column)
			return (size_t)(side - row->comparison.sides.at);
	return SIZE_MAX;
}

static void labels_free(struct bench_labels *labels)
{
	vec_for_each(label, labels)
		free(label->text);
	vec_free(labels);
}

void bench_table_free(struct bench_table *table)
{
	vec_for_each(row, &table->rows) {
		comparison_free(&row->comparison);
		vec_free(&row->failed);
	}
	vec_for_each(run, &table->runs)
		run_summary_free(run);
	vec_for_each(failure, &table->failures)
		free(*failure);
	vec_free(&table->rows);
	vec_free(&table->runs);
	vec_free(&table->failures);
	vec_free(&table->keys);
	labels_free(&table->row_labels);
	labels_free(&table->columns);
	notes_free(&table->notes);
}
