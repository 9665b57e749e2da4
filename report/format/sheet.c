#include "report/format/sheet.h"

#include <math.h>

#include "report/format/block_grid.h"

struct sheet_part *sheet_add(struct sheet *sheet, enum part_kind kind)
{
	struct sheet_part *part = vec_add(&sheet->parts);

	part->kind = kind;
	return part;
}

void sheet_free(struct sheet *sheet)
{
	vec_for_each(part, &sheet->parts) {
		free(part->text);
		free(part->detail_of);
		grid_free(&part->grid);
		vec_free(&part->rows);
	}
	vec_free(&sheet->parts);
	vec_free(&sheet->sides);
}

void part_end_row(struct sheet_part *part, const struct comparison *comparison,
		  const struct compared_row *row)
{
	grid_end_row(&part->grid);
	*vec_add(&part->rows) = (struct sheet_row){ comparison, row };
}

void grid_add_median(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side, bool ascii)
{
	const struct side_result *result = &row->results[side];
	const double spread = value_number(result->spread_pct);
	const struct cell_text value = value_text(row->field.unit, result->median, PRECISION_SHORT);

	/* The spread takes a fixed width, so that the medians line up. */
	if (comparison->sides.at[side].runs.len == 1)
		grid_add_value(grid, row->field.unit, result->median, PRECISION_SHORT);
	else if (isnan(spread))
		grid_printf(grid, TEXT_PLAIN, "%s %*s", value.text, ascii ? 5 : 4, "");
	else
		grid_printf(grid, TEXT_PLAIN, "%s %s%s%.0f%%", value.text, spread < 9.5 ? " " : "",
			    ascii ? "+-" : "±", spread);
}

void grid_add_change(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side)
{
	const struct side_result *result = &row->results[side];
	const bool here = result->median.kind != VALUE_ABSENT;
	const char *mark = "";
	enum text_style style = TEXT_PLAIN;

	/* A ratio is absent whenever its denominator is zero, which is no news. */
	if (here != (row->results[0].median.kind != VALUE_ABSENT) &&
	    row->field.unit.kind != UNIT_PERCENT) {
		grid_printf(grid, TEXT_DIM, "%s only%s", here ? "this" : "base",
			    comparison->tested ? "  " : "");
		return;
	}
	if (verdict_is_change(result->verdict)) {
		mark = " *";
		style = result->verdict == VERDICT_HIGHER ? TEXT_UP : TEXT_DOWN;
	} else if (result->verdict == VERDICT_NOT_SHOWN) {
		grid_add(grid, TEXT_DIM, substr_of("~  "));
		return;
	} else if (comparison->tested) {
		mark = " ?";
	}
	grid_printf(grid, style, "%s%s", change_text(result->change).text,
		    change_text(result->change).text[0] ? mark : "");
}

void sheet_add_legend(struct sheet *sheet, bool is_repeated, bool is_tested, const char *more)
{
	AUTO_FREE char *text =
		xasprintf("%s%s%s", is_repeated ? " Medians, with the median deviation." : "",
			  is_tested ? " * is a change that noise does not explain, ~ is within "
				      "noise, and ? was not tested."
				    : "",
			  more);

	if (*text)
		sheet_add(sheet, PART_LEGEND)->text = xstrdup(text + 1);
}
