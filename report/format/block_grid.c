#include "report/format/block_grid.h"

#define MATRIX_LABEL_WIDTH 14

const struct limits wide_limits = { 40, SIZE_MAX, SIZE_MAX, PRECISION_USUAL };

void layout_free(struct layout *layout)
{
	grid_free(&layout->grid);
	buf_free(&layout->text);
	datum_free(&layout->datum);
}
void grid_add_value(struct grid *grid, struct unit unit, struct value value,
		    enum precision precision)
{
	grid_add(grid, value.kind == VALUE_ABSENT ? TEXT_DIM : TEXT_PLAIN,
		 substr_of(value_text(unit, value, precision).text));
	grid_set_order(grid, value_number(value));
}

/* Adds the titles if `row` is NULL. */
static void add_identity(struct layout *layout, const struct row *row, bool trailing)
{
	const struct row_kind *kind = layout->table->kind->rows;

	identity_for_each(column, kind) {
		const char *title = identity_title(column, layout->table->view);
		const enum text_style style = !row	      ? TEXT_BOLD
					      : column->minor ? TEXT_DIM
							      : TEXT_PLAIN;

		if (!title || column->trailing != trailing)
			continue;
		layout->text.len = 0;
		if (!row) {
			buf_puts(&layout->text, title);
		} else if (row->kind == kind) {
			identity_get(column, row, &layout->datum);
			datum_put(&layout->text, &layout->datum, layout->limits->list,
				  layout->ascii);
		}
		(trailing ? grid_add_left : grid_add)(&layout->grid, style,
						      substr_of_buf(&layout->text));
		if (row && row->kind == kind)
			grid_set_order(&layout->grid, layout->datum.kind == DATUM_NUMBER
							      ? (double)layout->datum.number
							      : layout->datum.real);
	}
}

void layout_add_heads(struct layout *layout)
{
	const struct table_kind *kind = layout->table->kind;

	(kind->labels_are_numbers ? grid_add : grid_add_left)(&layout->grid, TEXT_BOLD,
							      substr_of(kind->heading));
	add_identity(layout, NULL, false);
	vec_for_each(column, layout->columns) {
		layout->text.len = 0;
		put_column_title(&layout->text, *column, layout->ascii, layout->limits->title);
		grid_add(&layout->grid, TEXT_BOLD, substr_of_buf(&layout->text));
	}
	add_identity(layout, NULL, true);
	grid_end_row(&layout->grid);
}

void layout_add_row(struct layout *layout, size_t index)
{
	const struct row *row = table_row(layout->table, index);

	layout->text.len = 0;
	if (!layout->without_tree_lines)
		table_put_tree_prefix(&layout->text, layout->table, row, layout->ascii);
	row_put_label(&layout->text, row, layout->limits->list, layout->ascii);
	text_shorten(&layout->text, 0, layout->limits->label);
	grid_add(&layout->grid, TEXT_PLAIN, substr_of_buf(&layout->text));
	add_identity(layout, row, false);
	vec_for_each(column, layout->columns)
		grid_add_value(&layout->grid, (*column)->unit, row_value(row, *column),
			       layout->limits->precision);
	add_identity(layout, row, true);
	grid_end_row(&layout->grid);
}

static struct cell_text text_of(struct shown_value shown)
{
	return value_text(shown.column->unit, shown.value, PRECISION_SHORT);
}

static void add_matrix_cell(struct grid *grid, const struct matrix_cell *cell)
{
	struct cell_text second;

	if (!cell->second.column) {
		grid_add(grid, TEXT_PLAIN, substr_of(text_of(cell->first).text));
		return;
	}
	/* One ">=" marks the pair. */
	second = text_of(cell->second);
	grid_printf(grid, TEXT_PLAIN, "%s/%s", text_of(cell->first).text,
		    second.text + strspn(second.text, ">="));
}

void grid_of_matrix(struct grid *grid, const struct block *block, size_t most_levels, bool ascii)
{
	grid_add_left(grid, TEXT_BOLD, substr_of(block->title));
	list_for_each(head, block->heads)
		grid_add(grid, TEXT_BOLD, substr_of(head));
	grid_end_row(grid);
	for (size_t i = 0; i < MIN(block->items.len, most_levels); i++) {
		AUTO_BUF struct buf label = { 0 };

		text_put_safe(&label, block->items.at[i].label, ascii);
		text_shorten(&label, 0, MATRIX_LABEL_WIDTH);
		grid_add(grid, TEXT_PLAIN, substr_of_buf(&label));
		vec_for_each(cell, &block->items.at[i].cells)
			add_matrix_cell(grid, cell);
		grid_end_row(grid);
	}
}

void put_shares(struct buf *out, const struct block *block, size_t most_levels, const char *between)
{
	const struct shown_value total = block->items.at[0].cells.at[0].first;
	size_t levels = 0;

	buf_printf(out, "%s%s", text_of(total).text, total.column->amount ? "/s" : "");
	for (size_t i = 1; i < block->items.len; i++) {
		const struct block_item *item = &block->items.at[i];
		const struct shown_value share = item->cells.at[0].first;

		levels += item->is_level;
		if (share.value.kind != VALUE_ABSENT && (!item->is_level || levels <= most_levels))
			buf_printf(out, "%s%s %s", between, item->label, text_of(share).text);
	}
}
