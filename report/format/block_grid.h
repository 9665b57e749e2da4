/* A document's tables as cells of text, which each format for people then lays out. */
#ifndef REPORT_FORMAT_BLOCK_GRID_H
#define REPORT_FORMAT_BLOCK_GRID_H

#include "report/format/printer.h"
#include "report/format/value_text.h"
#include "report/tables/document.h"

/* The widths that text is cut to. */
struct limits {
	size_t list, label, title;
	enum precision precision;
};

extern const struct limits wide_limits;

struct layout {
	struct table *table;
	const struct column_list *columns;
	const struct limits *limits;
	bool ascii;
	bool without_tree_lines;
	struct grid grid;
	struct buf text;
	struct datum datum;
};

/* Each adds a row to its grid. */
void layout_add_heads(struct layout *layout);
void layout_add_row(struct layout *layout, size_t index);
void layout_free(struct layout *layout);
#define AUTO_LAYOUT __attribute__((cleanup(layout_free)))

void grid_add_value(struct grid *grid, struct unit unit, struct value value,
		    enum precision precision);
void grid_of_matrix(struct grid *grid, const struct block *block, size_t most_levels, bool ascii);
/* The names in it are as they were recorded. */
void put_shares(struct buf *out, const struct block *block, size_t most_levels,
		const char *between);

#endif
