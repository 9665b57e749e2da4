/* A report for people, as blocks that any format can lay out. Nothing here is cut to fit. */
#ifndef TABLES_DOCUMENT_H
#define TABLES_DOCUMENT_H

#include "report/tables/table.h"

struct shown_value {
	const struct column *column; /* NULL: there is none */
	struct value value;
};

/* One value, or a pair to be shown as "a/b". */
struct matrix_cell {
	struct shown_value first, second;
};

/* A finding, a row of a matrix, or one of a list of shares. */
struct block_item {
	char *label;
	char *text; /* a finding's, or a list item's */
	VEC(struct matrix_cell) cells;
	bool is_level; /* where room is short, the outer levels are left out */
};

enum block_kind {
	BLOCK_HEADING,	      /* `title`, and perhaps `subtitle` */
	BLOCK_FINDINGS,	      /* `items`, each labelled with its code */
	BLOCK_LINE,	      /* `title`, and `subtitle` after it */
	BLOCK_LIST,	      /* `title`, and `items` that have only text */
	BLOCK_TABLE,	      /* `table` and `columns` */
	BLOCK_SIDEWAYS_TABLE, /* the same, with the columns down the side */
	BLOCK_OUTLINE,	      /* the labels of `table` alone */
	BLOCK_MATRIX,	      /* `title`, `heads`, and an item for each level */
	BLOCK_SHARES,	      /* `title`, and `items`: a total, and then its parts */
	BLOCK_NOTES,	      /* `notes` */
};

/* For a format that gives each its own section. */
enum topic { TOPIC_NONE, TOPIC_DOMAINS, TOPIC_WAITS, TOPIC_MOVES, TOPIC_BALANCER };

/* Its text can be from the input, as it is. */
struct block {
	enum block_kind kind;
	enum topic topic;
	char *title, *subtitle;
	const char *const *heads; /* ends with NULL */
	VEC(struct block_item) items;
	struct table table;
	struct column_list columns;
	struct column_list spare; /* the columns that the document shows elsewhere too */
	const struct notes *notes;
};

struct document {
	VEC(struct block) blocks;
	enum topic topic; /* of the blocks that are added next */
	bool is_summary;  /* it should fit on one screen */
};

struct block *document_add(struct document *document, enum block_kind kind);
/* Copies the label. */
struct block_item *block_add_item(struct block *block, const char *label);
void document_free(struct document *document);
#define AUTO_DOCUMENT __attribute__((cleanup(document_free)))

#endif
