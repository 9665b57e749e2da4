#include "report/compare/bench_table.h"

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
