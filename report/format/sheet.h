/* A comparison for people, in words and cells of text, which each format then lays out. */
#ifndef REPORT_FORMAT_SHEET_H
#define REPORT_FORMAT_SHEET_H

#include "report/compare/comparison.h"
#include "report/format/grid.h"

enum part_kind {
	PART_SUMMARY, /* `text` */
	PART_FACT,    /* `lead`, and `text` after it */
	PART_GRID,    /* `grid` and `rows` */
	PART_LEGEND,  /* `text` */
	PART_NOTES,   /* `notes` */
};

/* What a row of a grid shows. It is zeroed for a row of heads. */
struct sheet_row {
	const struct comparison *comparison;
	const struct compared_row *row;
};

/* Its text can be from the input, as it is. The grid's is safe for a terminal. */
struct sheet_part {
	enum part_kind kind;
	const char *lead;
	char *text;
	bool is_warning;
	struct grid grid;
	VEC(struct sheet_row) rows;
	char *detail_of; /* the title of a grid that a reader need not see at first; else NULL */
	const struct notes *notes;
};

/* Start with the first three set. */
struct sheet {
	bool ascii;
	size_t width; /* that a grid should fit; 0 for any */
	bool with_details;
	VEC(struct sheet_part) parts;
	struct strings sides; /* their labels, by place */
};

struct sheet_part *sheet_add(struct sheet *sheet, enum part_kind kind);
void sheet_free(struct sheet *sheet);
#define AUTO_SHEET __attribute__((cleanup(sheet_free)))

/* For the makers of sheets. */
void part_end_row(struct sheet_part *part, const struct comparison *comparison,
		  const struct compared_row *row);
void grid_add_median(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side, bool ascii);
void grid_add_change(struct grid *grid, const struct comparison *comparison,
		     const struct compared_row *row, size_t side);
void sheet_add_legend(struct sheet *sheet, bool is_repeated, bool is_tested, const char *more);

#endif
