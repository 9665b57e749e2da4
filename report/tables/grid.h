/* Cells of text, lined up in columns. */
#ifndef TABLES_GRID_H
#define TABLES_GRID_H

#include "lib/text.h"

#define GRID_GAP 2

enum text_style { TEXT_PLAIN, TEXT_BOLD, TEXT_DIM, TEXT_WARN, TEXT_UP, TEXT_DOWN };

struct grid_cell {
	uint32_t start, len, width;
	enum text_style style;
	double order; /* what to sort it by; NAN for its text */
};

struct grid_column {
	size_t width;
	bool left;	  /* aligned; numbers are aligned right */
	bool starts_side; /* of a comparison: it has that side's values, and its change follows */
};

/* Start with a zeroed one. Its first row sets how many columns there are. */
struct grid {
	struct buf text;
	VEC(struct grid_cell) cells;
	VEC(struct grid_column) columns;
	VEC(size_t) row_ends;
};

/* The text must be safe for a terminal. */
void grid_add(struct grid *grid, enum text_style style, struct substr text);
void grid_add_left(struct grid *grid, enum text_style style, struct substr text);
void grid_add_count(struct grid *grid, uint64_t count);
void grid_printf(struct grid *grid, enum text_style style, const char *format, ...) PRINTF(3);
/* Of the cell that was added last. */
void grid_set_order(struct grid *grid, double order);
void grid_end_row(struct grid *grid);

/* Without the blanks that line it up. */
struct substr grid_cell_text(const struct grid *grid, const struct grid_cell *cell);
/* Gives NULL for a cell that a short row lacks. */
const struct grid_cell *grid_cell(const struct grid *grid, size_t row, size_t column);
size_t grid_width(const struct grid *grid);
/* Forgets the rows, but not the widths that they gave the columns. */
void grid_drop_rows(struct grid *grid);
/* Empties it and keeps the memory. */
void grid_clear(struct grid *grid);
void grid_free(struct grid *grid);
#define AUTO_GRID __attribute__((cleanup(grid_free)))

#endif
