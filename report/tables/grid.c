#include "report/tables/grid.h"

#include <math.h>

#include "lib/human.h"

static struct grid_column *add_cell(struct grid *grid, enum text_style style, struct substr text,
				    size_t width)
{
	const size_t index =
		grid->cells.len - (grid->row_ends.len ? *vec_last(&grid->row_ends) : 0);

	if (index >= grid->columns.len)
		vec_extend(&grid->columns, index + 1);
	*vec_add(&grid->cells) = (struct grid_cell){ (uint32_t)grid->text.len, (uint32_t)text.len,
						     (uint32_t)width, style, NAN };
	buf_add(&grid->text, text.at, text.len);
	grid->columns.at[index].width = MAX(grid->columns.at[index].width, width);
	return &grid->columns.at[index];
}

void grid_add(struct grid *grid, enum text_style style, struct substr text)
{
	add_cell(grid, style, text, text_width(text));
}

void grid_add_left(struct grid *grid, enum text_style style, struct substr text)
{
	add_cell(grid, style, text, text_width(text))->left = true;
}

void grid_add_count(struct grid *grid, uint64_t count)
{
	const struct human digits = human_count(count);
	const struct substr text = substr_of(digits.text);

	add_cell(grid, TEXT_PLAIN, text, text.len);
}

void grid_printf(struct grid *grid, enum text_style style, const char *format, ...)
{
	AUTO_BUF struct buf text = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	grid_add(grid, style, substr_of_buf(&text));
}

void grid_end_row(struct grid *grid)
{
	*vec_add(&grid->row_ends) = grid->cells.len;
}

void grid_set_order(struct grid *grid, double order)
{
	vec_last(&grid->cells)->order = order;
}

struct substr grid_cell_text(const struct grid *grid, const struct grid_cell *cell)
{
	return cell && cell->len
		       ? substr_trim((struct substr){ grid->text.at + cell->start, cell->len })
		       : substr_of("");
}

const struct grid_cell *grid_cell(const struct grid *grid, size_t row, size_t column)
{
	const size_t index = (row ? grid->row_ends.at[row - 1] : 0) + column;

	return index < grid->row_ends.at[row] ? &grid->cells.at[index] : NULL;
}

size_t grid_width(const struct grid *grid)
{
	size_t width = 0;

	vec_for_each(column, &grid->columns)
		width += column->width + (column == grid->columns.at ? 0 : GRID_GAP);
	return width;
}

void grid_drop_rows(struct grid *grid)
{
	grid->text.len = grid->cells.len = grid->row_ends.len = 0;
}

void grid_clear(struct grid *grid)
{
	grid_drop_rows(grid);
	grid->columns.len = 0;
}

void grid_free(struct grid *grid)
{
	buf_free(&grid->text);
	vec_free(&grid->cells);
	vec_free(&grid->columns);
	vec_free(&grid->row_ends);
}
