#include "report/format/comparison/cells.h"

#include <math.h>

#include "report/format/block_grid.h"
#include "report/tables/time_text.h"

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

static const char *mark_of(const struct comparison *comparison, const struct side_result *result)
{
	if (verdict_is_change(result->verdict))
		return "*";
	if (result->verdict == VERDICT_NOT_SHOWN)
		return "~";
	return comparison->tested && result->change.comparable ? "?" : " ";
}

static enum text_style style_of(enum verdict verdict)
{
	if (verdict_is_change(verdict))
		return verdict == VERDICT_HIGHER ? TEXT_UP : TEXT_DOWN;
	return verdict == VERDICT_NOT_SHOWN ? TEXT_DIM : TEXT_PLAIN;
}

static void put_interval(struct buf *out, const struct change_interval *interval)
{
	if (interval->is_unbounded)
		buf_puts(out, "[unbounded]");
	else if (interval->low.kind != VALUE_ABSENT)
		buf_printf(out, "[%s, %s]",
			   change_text((struct change){ .pct = interval->low }).text,
			   change_text((struct change){ .pct = interval->high }).text);
}

void grid_add_change_heads(struct grid *grid, const char *title, bool is_repeated)
{
	vec_last(&grid->columns)->starts_side = true;
	grid_add(grid, TEXT_BOLD, substr_of(title));
	if (is_repeated)
		grid_add(grid, TEXT_BOLD, substr_of("95% INTERVAL  "));
}

void grid_add_change(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side, bool is_repeated)
{
	const struct side_result *result = &row->results[side];
	const bool here = result->median.kind != VALUE_ABSENT;
	const enum text_style style = style_of(result->verdict);
	AUTO_BUF struct buf interval = { 0 };

	/* A ratio is absent whenever its denominator is zero, which is no news. */
	if (here != (row->results[0].median.kind != VALUE_ABSENT) &&
	    row->field.unit.kind != UNIT_PERCENT)
		grid_printf(grid, TEXT_DIM, "%s only", here ? "this" : "base");
	else
		grid_add(grid, style, substr_of(change_text(result->change).text));
	put_interval(&interval, &result->interval);
	if (is_repeated)
		grid_printf(grid, style, "%s %s", buf_str(&interval), mark_of(comparison, result));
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
	AUTO_FREE char *text = xasprintf(
		"%s%s%s", is_repeated ? " Medians, with the median deviation." : "",
		is_tested ? " * is a change beyond noise, ~ may be noise, and ? was not tested. "
			    "The test "
			    "allows for the number of rows, so it is stricter than the intervals."
			  : "",
		more);

	if (*text)
		document_add_item(document, BLOCK_LEGEND, "")->text = xstrdup(text + 1);
}

void put_origin(struct buf *out, const struct run_summary *first, const char *label)
{
	const char *host = run_info_setting(&first->info, "hostname");
	const bool names_file = !streq(label, first->info.label);

	if (names_file || host || first->start_wall_ns)
		buf_puts(out, "; the first is");
	if (names_file)
		buf_printf(out, " in %s", first->info.label);
	if (host)
		buf_printf(out, " of host %s", host);
	if (first->start_wall_ns) {
		buf_puts(out, " from ");
		put_date_and_time(out, first->start_wall_ns);
		buf_puts(out, " UTC");
	}
}
