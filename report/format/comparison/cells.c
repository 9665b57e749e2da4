#include "report/format/comparison/cells.h"

#include <math.h>

#include "report/format/block_grid.h"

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

void block_end_row(struct block *block, const struct comparison *comparison,
		   const struct compared_row *row)
{
	struct block_item *item = vec_add(&block->items);

	grid_end_row(&block->grid);
	for (size_t i = 0; row && i < comparison->sides.len; i++)
		*vec_add(&item->sides) =
			(struct side_values){ comparison->sides.at[i].place, row->field.unit,
					      row->results[i].median, row->results[i].by_run,
					      comparison->sides.at[i].runs.len };
}

void document_add_legend(struct document *document, bool is_repeated, bool is_tested,
			 const char *more)
{
	AUTO_FREE char *text =
		xasprintf("%s%s%s", is_repeated ? " Medians, with the median deviation." : "",
			  is_tested ? " * is a change that noise does not explain, ~ is within "
				      "noise, and ? was not tested."
				    : "",
			  more);

	if (*text)
		document_add_item(document, BLOCK_LEGEND, "")->text = xstrdup(text + 1);
}
