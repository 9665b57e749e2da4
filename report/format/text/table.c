#include "report/format/text/table.h"

#include "lib/human.h"
#include "report/tables/order.h"

static const struct limits narrow = { 13, 38, 30, PRECISION_SHORT };

/* In a narrow sideways table. */
#define MOST_SIDEWAYS_ROWS 3
#define SIDEWAYS_LIST 5
#define SIDEWAYS_TITLE 26
#define SIDEWAYS_LONE_TITLE 50

/* Goes through the rows twice, first to measure them, so that it never holds more than one. */
static void print_whole(struct printer *printer, struct block *block)
{
	AUTO_LAYOUT struct layout layout = { &block->table, &block->columns, &wide_limits,
					     printer->ascii };

	for (size_t i = 0; i < table_len(&block->table); i++) {
		layout_add_row(&layout, i);
		grid_drop_rows(&layout.grid);
	}
	print_newline(printer);
	layout_add_heads(&layout);
	for (size_t i = 0; i < table_len(&block->table); i++) {
		grid_print(printer, &layout.grid, 0);
		grid_drop_rows(&layout.grid);
		layout_add_row(&layout, i);
	}
	grid_print(printer, &layout.grid, 0);
}

static void add_shown_rows(struct layout *layout, const bool *shown)
{
	grid_clear(&layout->grid);
	layout_add_heads(layout);
	for (size_t i = 0; i < table_len(layout->table); i++)
		if (shown[i])
			layout_add_row(layout, i);
}

/* Drops spare columns while it is too wide. What is still too wide goes on in a panel below. */
static void print_narrow(struct printer *printer, struct block *block, struct column_list *columns,
			 const bool *shown)
{
	AUTO_LAYOUT struct layout layout = { &block->table, columns, &narrow, printer->ascii };

	add_shown_rows(&layout, shown);
	vec_for_each(spare, &block->spare) {
		const size_t place = column_list_place(columns, *spare);

		if (grid_width(&layout.grid) > PAGE_WIDTH && place < columns->len) {
			vec_remove(columns, place);
			add_shown_rows(&layout, shown);
		}
	}
	print_newline(printer);
	grid_print(printer, &layout.grid, PAGE_WIDTH);
}

/* The columns of events and --metric get a table of their own, below the usual ones. */
static void print_folded(struct printer *printer, struct block *block, size_t most_rows,
			 size_t most_requested)
{
	AUTO_FREE bool *shown = table_fold(&block->table, most_rows);
	const char *by = block->table.kind->name;
	struct column_list usual = { 0 }, requested = { 0 };
	size_t hidden = 0;

	vec_for_each(column, &block->columns) {
		if (!((*column)->amount ? (*column)->amount : *column)->requested)
			*vec_add(&usual) = *column;
		else if (requested.len < most_requested)
			*vec_add(&requested) = *column;
	}
	const bool has_every_column = usual.len + requested.len == block->columns.len;

	print_narrow(printer, block, &usual, shown);
	if (requested.len)
		print_narrow(printer, block, &requested, shown);
	for (size_t i = 0; i < table_len(&block->table); i++)
		hidden += !shown[i];
	if (hidden)
		buf_printf(&printer->buf, "%s more %ss are folded away; --by %s shows all.\n",
			   human_count(hidden).text, by, by);
	else if (!has_every_column)
		buf_printf(&printer->buf, "More columns than fit; --by %s shows all.\n", by);
	vec_free(&usual);
	vec_free(&requested);
}

/* Folds the rows, and at last drops requested columns, until it fits. */
static void print_fitted(struct printer *printer, struct block *block, size_t lines)
{
	size_t most_rows = MIN(table_len(&block->table), lines - (FEWEST_TABLE_LINES - 1));

	for (size_t most_requested = block->table.view->columns->all.len;;) {
		AUTO_PRINTER struct printer trial = printer_like(printer);
		size_t used;

		print_folded(&trial, block, most_rows, most_requested);
		used = printer_lines(&trial);
		if (used <= lines || !most_requested) {
			print_bytes(printer, substr_of_buf(&trial.buf));
			return;
		}
		if (most_rows > 1)
			most_rows = MAX(most_rows * lines / used, 1);
		else
			most_requested /= 2;
	}
}

void print_table(struct printer *printer, struct block *block, size_t lines)
{
	if (lines == ANY_LINES)
		print_whole(printer, block);
	else
		print_fitted(printer, block, lines);
}

void print_sideways_table(struct printer *printer, struct block *block, size_t lines)
{
	const bool fitted = lines != ANY_LINES;
	const struct row *rows = block->table.rows.at;
	const size_t nr_rows =
		fitted && block->table.rows.len > MOST_SIDEWAYS_ROWS ? 1 : block->table.rows.len;
	const size_t nr_columns = block->columns.len + 2 > lines ? lines - 3 : block->columns.len;
	const size_t title_width = nr_rows > 1 ? SIDEWAYS_TITLE : SIDEWAYS_LONE_TITLE;
	AUTO_GRID struct grid grid = { 0 };
	AUTO_BUF struct buf text = { 0 };

	grid_add_left(&grid, TEXT_BOLD, substr_of(block->table.kind->heading));
	for (size_t r = 0; r < nr_rows; r++) {
		text.len = 0;
		row_put_label(&text, &rows[r], fitted ? SIDEWAYS_LIST : wide_limits.list,
			      printer->ascii);
		grid_add(&grid, TEXT_BOLD, substr_of_buf(&text));
	}
	grid_end_row(&grid);
	for (size_t c = 0; c < nr_columns; c++) {
		const struct column *column = block->columns.at[c];

		text.len = 0;
		put_column_title(&text, column, printer->ascii, fitted ? title_width : SIZE_MAX);
		grid_add(&grid, TEXT_PLAIN, substr_of_buf(&text));
		for (size_t r = 0; r < nr_rows; r++)
			grid_add_value(&grid, column->unit, row_value(&rows[r], column),
				       (fitted ? narrow : wide_limits).precision);
		grid_end_row(&grid);
	}
	print_newline(printer);
	grid_print(printer, &grid, fitted ? PAGE_WIDTH : 0);
	if (nr_columns < block->columns.len)
		buf_printf(&printer->buf, "%zu more; --by domain shows them all.\n",
			   block->columns.len - nr_columns);
}

void print_outline(struct printer *printer, const struct block *block)
{
	print_newline(printer);
	vec_for_each(row, &block->table.rows) {
		table_put_tree_prefix(&printer->buf, &block->table, row, printer->ascii);
		row_put_label(&printer->buf, row, SIZE_MAX, printer->ascii);
		print_newline(printer);
	}
}
