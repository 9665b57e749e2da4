#include "report/format/comparison/bench.h"

#include "report/format/comparison/cells.h"
#include "report/format/comparison/diff.h"
#include "report/format/diff_summary.h"

#define MOST_HIGHLIGHTS 5

struct run_range {
	const struct run_summary *first;
	size_t fewest, most;
	bool is_tested;
};

static struct run_range count_runs(const struct bench_table *table)
{
	struct run_range range = { .fewest = SIZE_MAX };

	vec_for_each(row, &table->rows) {
		range.is_tested |= row->comparison.tested;
		range.fewest = row->comparison.sides.len < table->columns.len ? 0 : range.fewest;
		vec_for_each(side, &row->comparison.sides) {
			range.first = range.first ? range.first : side->runs.at;
			range.fewest = MIN(range.fewest, side->runs.len);
			range.most = MAX(range.most, side->runs.len);
		}
	}
	return range;
}

static void add_facts(struct document *document, const struct run_range *range)
{
	struct buf line = { 0 };

	if (!range->first)
		return;
	document_add_item(document, BLOCK_FACTS, "command")->text =
		xstrdup(range->first->info.cell.command);
	if (range->fewest < range->most)
		buf_printf(&line, "%zu to ", range->fewest);
	buf_printf(&line, "%zu of each, on %u CPU%s", range->most, range->first->cpus,
		   plural(range->first->cpus));
	if (range->first->info.kernel)
		buf_printf(&line, ", Linux %s", range->first->info.kernel);
	document_add_item(document, BLOCK_FACTS, "runs")->text = buf_take(&line);
}

static void add_safe(struct grid *grid, enum text_style style, const char *text, bool ascii,
		     bool left)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, ascii);
	(left ? grid_add_left : grid_add)(grid, style, substr_of_buf(&safe));
}

static void add_cells(struct grid *grid, const struct bench_row *row,
		      const struct compared_row *values, size_t column, bool ascii)
{
	const size_t side = bench_row_side(row, column);

	if (values && side != SIZE_MAX)
		grid_add_median(grid, &row->comparison, values, side, ascii);
	else
		grid_add(grid, row->failed.at[column] ? TEXT_WARN : TEXT_DIM,
			 substr_of(row->failed.at[column] ? "failed" : "-"));
	if (column && values && side != SIZE_MAX && bench_row_has_base(row))
		grid_add_change(grid, &row->comparison, values, side);
	else if (column)
		grid_add(grid, TEXT_PLAIN, substr_of(""));
}

static void add_table(struct document *document, const struct bench_table *table, const char *key)
{
	struct block *block = document_add(document, BLOCK_GRID);

	add_safe(&block->grid, TEXT_BOLD, key, document->ascii, true);
	vec_for_each(column, &table->columns) {
		add_safe(&block->grid, TEXT_BOLD, *column->text ? column->text : "MEDIAN",
			 document->ascii, false);
		if (column != table->columns.at)
			grid_add(&block->grid, TEXT_BOLD, substr_of("CHANGE"));
	}
	block_end_row(block, NULL, NULL);
	vec_for_each(row, &table->rows) {
		const struct compared_row *values =
			comparison_row(&row->comparison, TOTAL_SECTION, key);

		add_safe(&block->grid, TEXT_PLAIN, row->label, document->ascii, true);
		for (size_t column = 0; column < table->columns.len; column++)
			add_cells(&block->grid, row, values, column, document->ascii);
		block_end_row(block, &row->comparison, values);
	}
}

static void add_highlights(struct document *document, const struct bench_table *table,
			   const struct bench_row *row)
{
	const struct comparison *comparison = &row->comparison;

	for (size_t side = 1; bench_row_has_base(row) && side < comparison->sides.len; side++) {
		AUTO_BUF struct buf changes = { 0 };

		put_highlights(&changes, comparison, side, MOST_HIGHLIGHTS, &table->keys);
		if (changes.len)
			document_add_item(document, BLOCK_CHANGES, "")->text = xasprintf(
				"%s%s%s %s%s: %s.", *row->label ? "At " : "", row->label,
				*row->label ? ", with" : "With", comparison->sides.at[side].label,
				comparison_side_tested(comparison, side) ? "" : " (not tested)",
				buf_str(&changes));
	}
}

void document_of_bench(struct document *document, const struct bench_table *table)
{
	const struct run_range range = count_runs(table);

	vec_for_each(column, &table->columns)
		*vec_add(&document->sides) = column->text;
	add_facts(document, &range);
	vec_for_each(key, &table->keys)
		add_table(document, table, *key);
	vec_for_each(row, &table->rows)
		add_highlights(document, table, row);
	vec_for_each(row, &table->rows) {
		if (!row->comparison.sides.len ||
		    !(document->with_details || table->query->all || table->query->by))
			continue;
		document_add_diff_grid(document, &row->comparison)->title =
			xasprintf("The counters%s%s", *row->label ? " at " : "", row->label);
	}
	document_add_legend(document, range.most > 1, range.is_tested, "");
	document_add_all_notes(document, &table->notes);
}
