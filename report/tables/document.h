/* A report or a comparison for people, as blocks that any format can lay out. */
#ifndef TABLES_DOCUMENT_H
#define TABLES_DOCUMENT_H

#include "report/tables/grid.h"
#include "report/tables/table.h"

struct shown_value {
	const struct column *column; /* NULL: there is none */
	struct value value;
};

/* One value, or a pair to be shown as "a/b". */
struct matrix_cell {
	struct shown_value first, second;
};

/* What the runs of one side of a comparison measured. */
struct side_values {
	size_t place; /* among the document's sides */
	struct unit unit;
	struct value median;
	const double *at; /* NAN where absent */
	size_t len;
};

/* A finding, a fact, a row of a matrix or a grid, or one of a list of shares. */
struct block_item {
	char *label;
	char *text;
	VEC(struct matrix_cell) cells;
	VEC(struct side_values) sides;
	const char *const *commands; /* of a finding, which owns them */
	size_t nr_commands;
	bool is_warning;
	bool is_level; /* where room is short, the outer levels are left out */
};

struct cause_share {
	enum wait_cause cause;
	double share;
};

enum block_kind {
	BLOCK_HEADING,	      /* `title`, and perhaps `subtitle` */
	BLOCK_VERDICT,	      /* `items` that have only text */
	BLOCK_BEHIND,	      /* `grid`: what tasks waited behind; and `parts`, one for each row */
	BLOCK_FINDINGS,	      /* `items`, each labelled with its code */
	BLOCK_LINE,	      /* `title`, and `subtitle` after it */
	BLOCK_REMARK,	      /* the same, and it goes with the findings */
	BLOCK_LIST,	      /* `title`, and `items` that have only text */
	BLOCK_TABLE,	      /* `table` and `columns` */
	BLOCK_SIDEWAYS_TABLE, /* the same, with the columns down the side */
	BLOCK_OUTLINE,	      /* the labels of `table` alone */
	BLOCK_MATRIX,	      /* `title`, `heads`, and an item for each level */
	BLOCK_SHARES,	      /* `title`, and `items`: a total, and then its parts */
	BLOCK_CHANGES,	      /* `items` that have only text: the main changes, in words */
	BLOCK_LEGEND,	      /* the same: how to read the grids */
	BLOCK_FACTS,	      /* `items`, each with a label */
	BLOCK_GRID, /* `grid`, and in a diff an item for each row; with a `title`, it is a detail */
	BLOCK_NOTES, /* `notes` */
};

/* For a format that gives each its own section. */
enum topic { TOPIC_NONE, TOPIC_DOMAINS, TOPIC_WAITS, TOPIC_MOVES, TOPIC_BALANCER, TOPIC_DECISIONS };

/* Its text can be from the input, as it is. Only a grid's is safe, and cut to fit. */
struct block {
	enum block_kind kind;
	enum topic topic;
	char *title, *subtitle;
	const char *const *heads; /* ends with NULL */
	VEC(struct block_item) items;
	struct table table;
	struct column_list columns;
	struct column_list spare; /* the columns that the document shows elsewhere too */
	struct grid grid;
	VEC(struct cause_share) parts;
	struct notes notes;
};

struct document {
	/* Set these before a comparison is added. */
	const char *command;
	size_t width; /* that a grid should fit; 0 for any */
	bool ascii, with_details;

	VEC(struct block) blocks;
	struct strings sides; /* of a comparison: their labels, by place */
	enum topic topic;     /* of the blocks that are added next */
	bool is_summary;      /* it should fit on one screen */
};

struct block *document_add(struct document *document, enum block_kind kind);
/* Copies the label. */
struct block_item *block_add_item(struct block *block, const char *label);
/* Adds to the last block if that is of this kind, and else to a new one. Copies the label. */
struct block_item *document_add_item(struct document *document, enum block_kind kind,
				     const char *label);
/* Copies them. */
void document_add_all_notes(struct document *document, const struct notes *notes);
void document_free(struct document *document);
#define AUTO_DOCUMENT __attribute__((cleanup(document_free)))

#endif
