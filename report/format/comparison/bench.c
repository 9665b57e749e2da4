#include "report/format/comparison/bench.h"

#include "report/format/comparison/bands.h"
#include "report/format/comparison/cells.h"
#include "report/format/comparison/diff.h"
#include "report/format/comparison/settings.h"
#include "report/format/diff_summary.h"
#include "report/shown_notes.h"

#define MOST_HIGHLIGHTS 5
#define MOST_SETTINGS 6
#define NR_LETTERS 26

/* What the runs of the whole table have in common. */
struct common {
	const struct run_summary *first;
	size_t fewest, most; /* in a cell */
	bool is_tested;
	bool cpus_differ, kernels_differ, commands_differ, setups_differ;
};

/* The table of one field. */
struct field_table {
	const struct bench_table *table;
	const char *key;
	bool ascii, is_repeated;
	bool letters_columns; /* in place of their labels */
};

static bool texts_differ(const char *one, const char *other)
{
	return !streq(one ? one : "", other ? other : "");
}

static void add_to_common(struct common *common, const struct run_summaries *runs)
{
	const struct run_summary *first = common->first ? common->first : runs->at;

	common->first = first;
	common->fewest = MIN(common->fewest, runs->len);
	common->most = MAX(common->most, runs->len);
	vec_for_each(run, runs) {
		common->cpus_differ |= run->cpus != first->cpus;
		common->kernels_differ |= texts_differ(run->info.kernel, first->info.kernel);
		common->commands_differ |=
			texts_differ(run->info.cell.command, first->info.cell.command);
		common->setups_differ |= texts_differ(run->info.cell.setup, first->info.cell.setup);
	}
}

static struct common find_common(const struct bench_table *table)
{
	struct common common = { .fewest = SIZE_MAX };

	vec_for_each(row, &table->rows) {
		common.is_tested |= row->comparison.tested;
		if (row->comparison.sides.len < table->layout.columns.len)
			common.fewest = 0;
		vec_for_each(side, &row->comparison.sides)
			add_to_common(&common, &side->runs);
	}
	return common;
}

static void add_fact(struct document *document, const char *label, char *text)
{
	document_add_item(document, BLOCK_FACTS, label)->text = text;
}

static void add_commands(struct document *document, const struct bench_table *table,
			 const struct common *common)
{
	const struct bench_cell *cell = &common->first->info.cell;

	for (size_t i = 0; i < table->layout.commands.len; i++)
		add_fact(document, "command",
			 xasprintf("[%zu] %s", i + 1, table->layout.commands.at[i]));
	/* Commands that differ between the inputs are among the settings. */
	if (!table->layout.commands.len && !common->commands_differ)
		add_fact(document, "command", xstrdup(cell->command));
	if (cell->setup && *cell->setup && !common->setups_differ)
		add_fact(document, "setup", xstrdup(cell->setup));
}

static void add_runs(struct document *document, const struct common *common)
{
	struct buf line = { 0 };

	if (common->fewest < common->most)
		buf_printf(&line, "%zu to ", common->fewest);
	buf_printf(&line, "%zu of each", common->most);
	if (!common->cpus_differ)
		buf_printf(&line, ", on %u CPU%s", common->first->cpus,
			   plural(common->first->cpus));
	if (common->first->info.kernel && !common->kernels_differ)
		buf_printf(&line, ", Linux %s", common->first->info.kernel);
	if (document->with_details)
		put_origin(&line, common->first, "");
	add_fact(document, "runs", buf_take(&line));
}

/* A to Z, and then AA. */
static void put_letters(struct buf *out, size_t column)
{
	if (column >= NR_LETTERS)
		put_letters(out, column / NR_LETTERS - 1);
	buf_putc(out, (char)('A' + column % NR_LETTERS));
}

static void add_column_labels(struct document *document, const struct bench_labels *columns)
{
	for (size_t i = 0; i < columns->len; i++) {
		struct buf line = { 0 };

		put_letters(&line, i);
		buf_printf(&line, " is %s", columns->at[i].text);
		add_fact(document, "column", buf_take(&line));
	}
}

static void add_safe(struct grid *grid, enum text_style style, const char *text, bool ascii,
		     bool left)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, ascii);
	(left ? grid_add_left : grid_add)(grid, style, substr_of_buf(&safe));
}

static void add_cells(struct grid *grid, const struct field_table *field,
		      const struct bench_row *row, const struct compared_row *values, size_t column)
{
	const size_t side = bench_row_side(row, column);

	if (values && side != SIZE_MAX)
		grid_add_median(grid, &row->comparison, values, side, field->ascii);
	else
		grid_add(grid, row->failed.at[column] ? TEXT_WARN : TEXT_DIM,
			 substr_of(row->failed.at[column] ? "failed" : "-"));
	if (!column)
		return;
	if (values && side != SIZE_MAX && bench_row_has_base(row)) {
		grid_add_change(grid, &row->comparison, values, side, field->is_repeated);
		return;
	}
	for (int i = 0; i <= field->is_repeated; i++)
		grid_add(grid, TEXT_PLAIN, substr_of(""));
}

static void add_heads(struct block *block, const struct field_table *field, struct band band)
{
	add_safe(&block->grid, TEXT_BOLD, field->key, field->ascii, true);
	for (size_t column = 0; column < band.end; column = band_next(band, column)) {
		const char *label = field->table->layout.columns.at[column].text;
		AUTO_BUF struct buf head = { 0 };

		if (field->letters_columns)
			put_letters(&head, column);
		else
			buf_puts(&head, *label				       ? label
					: field->table->layout.columns.len > 1 ? "no --set"
									       : "MEDIAN");
		add_safe(&block->grid, TEXT_BOLD, buf_str(&head), field->ascii, false);
		if (column)
			grid_add_change_heads(&block->grid, "CHANGE", field->is_repeated);
	}
	block_end_row(block, NULL, NULL);
}

static void fill_grid(struct block *block, struct band band, const void *context)
{
	const struct field_table *field = context;

	add_heads(block, field, band);
	vec_for_each(row, &field->table->rows) {
		const struct compared_row *values =
			comparison_row(&row->comparison, TOTAL_SECTION, field->key);

		/* One command need not have the scores of another. */
		if (field->table->layout.commands.len && row->comparison.sides.len &&
		    !(values && values->family == FAMILY_NAMED))
			continue;
		add_safe(&block->grid, TEXT_PLAIN, row->label->text, field->ascii, true);
		for (size_t column = 0; column < band.end; column = band_next(band, column))
			add_cells(&block->grid, field, row, values, column);
		block_end_row(block, &row->comparison, values);
	}
}

/* True if some column does not fit beside the first. */
static bool needs_letters(struct field_table field, size_t width)
{
	vec_for_each(key, &field.table->keys) {
		field.key = *key;
		for (size_t column = 1; width && column < field.table->layout.columns.len; column++)
			if (band_width((struct band){ column, column + 1 }, fill_grid, &field) >
			    width)
				return true;
	}
	return false;
}

static void add_highlights(struct document *document, const struct bench_table *table,
			   const struct bench_row *row)
{
	const struct comparison *comparison = &row->comparison;
	const char *label = row->label->text;

	for (size_t side = 1; bench_row_has_base(row) && side < comparison->sides.len; side++) {
		AUTO_BUF struct buf changes = { 0 };

		put_highlights(&changes, comparison, side, MOST_HIGHLIGHTS, &table->keys);
		if (changes.len)
			document_add_item(document, BLOCK_CHANGES, "")->text = xasprintf(
				"%s%s%s %s%s: %s.", *label ? "At " : "", label,
				*label ? ", with" : "With", comparison->sides.at[side].label,
				comparison_side_tested(comparison, side) ? "" : " (not tested)",
				buf_str(&changes));
	}
}

/* False only if it shows scores and times, and no sentence names the busy time. */
static bool may_show_busy(const struct bench_table *table)
{
	vec_for_each(row, &table->rows)
		vec_for_each(highlight, &row->comparison.highlights)
			if (streq(highlight->row->field.key, "busy_pct"))
				return true;
	return table->shows_counters || table->query->fields || table->query->metrics.len ||
	       table->thresholds->len;
}

static void add_notes(struct document *document, const struct bench_table *table)
{
	const bool shows_busy = may_show_busy(table);
	struct notes notes = { 0 };

	vec_for_each(note, &table->notes)
		if (shows_busy || !note_is_about_busy(note))
			notes_copy(&notes, note);
	document_add_all_notes(document, &notes);
	notes_free(&notes);
}

void document_of_bench(struct document *document, const struct bench_table *table)
{
	const struct bench_labels *columns = &table->layout.columns;
	const struct common common = find_common(table);
	struct field_table field = { table, .ascii = document->ascii,
				     .is_repeated = common.most > 1 };

	field.letters_columns = needs_letters(field, document->width);
	vec_for_each(column, columns)
		*vec_add(&document->sides) = column->text;
	if (common.first) {
		add_commands(document, table, &common);
		add_runs(document, &common);
	}
	if (field.letters_columns)
		add_column_labels(document, columns);
	document_add_settings(document, &table->settings, columns->len,
			      table->query->all ? SIZE_MAX : MOST_SETTINGS);
	vec_for_each(key, &table->keys) {
		field.key = *key;
		document_add_bands(document, columns->len, NULL, fill_grid, &field);
	}
	vec_for_each(row, &table->rows)
		add_highlights(document, table, row);
	vec_for_each(row, &table->rows) {
		AUTO_FREE char *title = xasprintf(
			"The counters%s%s", *row->label->text ? " at " : "", row->label->text);

		if (row->comparison.sides.len && table->shows_counters)
			document_add_diff_grid(document, &row->comparison, title);
	}
	document_add_legend(document, field.is_repeated, common.is_tested, "");
	add_notes(document, table);
}
