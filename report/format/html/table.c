#include "report/format/html/table.h"

#include "lib/human.h"
#include "report/format/block_grid.h"
#include "report/format/html/page.h"
#include "report/tables/order.h"

/* A column keeps this part of the rows that are shown. With many columns, each keeps fewer. */
#define TOP_PARTS 4
#define USUAL_COLUMNS 8
/* With more, a printed row takes several lines. */
#define COLUMNS_ON_PAPER 15

/* Which rows of a table that is too long the page has. */
struct cut {
	bool *is_shown, *is_kept; /* by row; the first at the start, the second at all */
	struct map tops;	  /* by top_key(): the rows to show when sorted by a column */
	size_t top_rows;	  /* of a column; in a tree, at each depth */
	size_t first_cell;	  /* that of the first column */
};

struct ranked_row {
	struct value value;
	uint32_t row, depth;
};

static uint64_t top_key(size_t row, size_t column)
{
	return (uint64_t)row << 32 | column;
}

static bool is_tree(const struct table *table)
{
	return table->rows.len && table_depth(table);
}

static int by_depth_and_highest(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;
	const int order = value_compare(b->value, a->value);

	if (a->depth != b->depth)
		return COMPARE(a->depth, b->depth);
	return order ? order : COMPARE(a->row, b->row);
}

static void keep_top(struct cut *cut, struct table *table, const struct column_list *columns,
		     size_t column, size_t count)
{
	const size_t len = table_len(table);
	AUTO_FREE struct ranked_row *ranked = xcalloc(len, sizeof(*ranked));

	for (uint32_t i = 0; i < len; i++) {
		const struct row *row = table_row(table, i);

		ranked[i] =
			(struct ranked_row){ row_value(row, columns->at[column]), i, row->depth };
	}
	qsort(ranked, len, sizeof(*ranked), by_depth_and_highest);
	for (size_t i = 0, place = 0; i < len; i++) {
		place = i && ranked[i].depth == ranked[i - 1].depth ? place + 1 : 0;
		for (uint32_t row = ranked[i].row; place < count && row != NO_ROW;
		     row = table_row(table, row)->parent) {
			map_put(&cut->tops, top_key(row, column), 1);
			cut->is_kept[row] = true;
		}
	}
}

static void cut_table(struct cut *cut, struct table *table, const struct column_list *columns,
		      size_t most)
{
	const size_t len = table_len(table);
	const size_t depths = (size_t)table_depth(table) + 1;

	cut->is_shown = depths > 1 ? table_fold(table, most) : xcalloc(len, sizeof(bool));
	if (depths == 1)
		memset(cut->is_shown, true, most * sizeof(bool));
	cut->is_kept = xmemdup(cut->is_shown, len, sizeof(bool));
	cut->top_rows = MAX(
		most * USUAL_COLUMNS / TOP_PARTS / MAX(columns->len, USUAL_COLUMNS) / depths, 1);
	for (size_t column = 0; column < columns->len; column++)
		keep_top(cut, table, columns, column, cut->top_rows);
	cut->first_cell = 1;
	identity_for_each(column, table->kind->rows)
		cut->first_cell += identity_title(column, table->view) && !column->trailing;
}

static void print_row(struct printer *printer, struct layout *layout, const struct cut *cut,
		      size_t index)
{
	const uint32_t depth = table_row(layout->table, index)->depth;

	grid_drop_rows(&layout->grid);
	layout_add_row(layout, index);
	html_printf(printer, "<tr");
	if (depth)
		html_printf(printer, " data-depth=\"%u\" style=\"--depth:%u\"", depth, depth);
	if (cut->is_shown) {
		html_printf(printer, "%s data-top=\"",
			    cut->is_shown[index] ? "" : " class=\"cut\"");
		for (size_t column = 0; column < layout->columns->len; column++)
			if (map_get(&cut->tops, top_key(index, column)))
				html_printf(printer, " %zu", cut->first_cell + column);
		html_printf(printer, "\"");
	}
	html_printf(printer, ">");
	html_cells(printer, &layout->grid, 0, false);
	print_bytes(printer, substr_of("</tr>\n"));
}

static void print_cut_hint(struct printer *printer, const struct layout *layout,
			   const struct cut *cut)
{
	const struct table *table = layout->table;
	size_t shown = 0;

	for (size_t i = 0; i < table_len(table); i++)
		shown += cut->is_shown[i];
	html_printf(printer, "<p class=\"hint\">These are the %zu of %s rows that waited %s. ",
		    shown, human_count(table_len(table)).text,
		    !layout->columns->len ? "longest"
		    : is_tree(table)	  ? "most at each depth"
					  : "most");
	if (layout->columns->len)
		html_printf(printer, "A column of values sorts to the %zu highest of all%s. ",
			    cut->top_rows,
			    is_tree(table) ? " at each depth, with those above them" : "");
	html_printf(printer, "<code>--by %s</code> has them all.</p>\n", table->kind->name);
}

void html_table(struct printer *printer, struct table *table, const struct column_list *columns,
		size_t most)
{
	AUTO_LAYOUT struct layout layout = { table, columns, &wide_limits, printer->ascii, true };
	struct cut cut = { 0 };

	if (table_len(table) > most)
		cut_table(&cut, table, columns, most);
	layout_add_heads(&layout);
	html_printf(printer, "<div class=\"scroll\"><table class=\"sortable%s%s%s\">\n<thead><tr>",
		    is_tree(table) ? " tree" : "", cut.is_shown ? " partial" : "",
		    layout.grid.columns.len > COLUMNS_ON_PAPER ? " wide" : "");
	html_cells(printer, &layout.grid, 0, true);
	html_printf(printer, "</tr></thead>\n<tbody>\n");
	for (size_t i = 0; i < table_len(table); i++)
		if (!cut.is_kept || cut.is_kept[i])
			print_row(printer, &layout, &cut, i);
	html_printf(printer, "</tbody></table></div>\n");
	if (cut.is_shown)
		print_cut_hint(printer, &layout, &cut);
	free(cut.is_shown);
	free(cut.is_kept);
	map_free(&cut.tops);
}
