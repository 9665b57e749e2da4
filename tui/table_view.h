/* One of report's tables as a list on screen: what is folded, filtered, sorted and selected. */
#ifndef TUI_TABLE_VIEW_H
#define TUI_TABLE_VIEW_H

#include "report/compare/pairing.h"

#define LIST_WIDTH 16

/* A position in a list that is longer than its window. */
struct scroll {
	size_t cursor, top;
};

/* Moves the cursor by so much, within the list. */
void scroll_move(struct scroll *scroll, long by, size_t len);
/* Moves the window so that the cursor is in it. */
void scroll_follow(struct scroll *scroll, size_t len, size_t height);

struct sheet {
	enum grouping by;
	const struct view *view, *base_view; /* the second is NULL unless two runs are shown */
	struct table table, base;
	struct pairing pairing;

	struct column_list columns; /* amounts, even while their rates are shown */
	size_t active;		    /* the column to sort by, and to draw in other views */
	size_t first_column;	    /* scrolled to */
	VEC(int) widths;	    /* they only grow, so that columns stand still */
	int label_width;
	bool rates, sorted, ascending, by_change;

	uint32_t open_depth; /* rows this deep start folded */
	struct map folds;    /* the user's exceptions, by a row's identity */
	struct buf filter;
	VEC(uint32_t) shown; /* indices of the table */
	struct scroll scroll;
	uint64_t selected; /* an identity, which outlasts sorting and new samples */
};

/* Builds the table anew from the views, and keeps the selection. */
void sheet_build(struct sheet *sheet);
/* After a change of order, of the window of time, or of what is folded or filtered. */
void sheet_sort(struct sheet *sheet);
void sheet_list(struct sheet *sheet);
void sheet_free(struct sheet *sheet);

/* These give NULL for an empty list. */
const struct row *sheet_row(const struct sheet *sheet, size_t line);
const struct row *sheet_current(const struct sheet *sheet);
void sheet_move(struct sheet *sheet, long by);
/* Unfolds, and drops the filter, as far as it takes to show the row. */
void sheet_select(struct sheet *sheet, const struct row *row);
/* The innermost row that has all these CPUs, or else the first of them. */
const struct row *sheet_find_cpus(const struct sheet *sheet, const struct cpuset *cpus);
/* Selects the next match in either direction, round the ends. Says whether there is one. */
bool sheet_search(struct sheet *sheet, const char *text, int direction);

bool sheet_is_folded(const struct sheet *sheet, const struct row *row);
void sheet_fold(struct sheet *sheet, const struct row *row, bool folded);
/* Folds at the depth that leaves about so many lines. */
void sheet_fold_to_fit(struct sheet *sheet, size_t lines);
/* Folds every row from one depth less, and from the deepest again after the top. */
void sheet_cycle_depth(struct sheet *sheet);

void sheet_put_label(struct buf *out, const struct sheet *sheet, const struct row *row, bool ascii);
/* A column as it is shown: its rate, while rates are. */
const struct column *sheet_shown_column(const struct sheet *sheet, const struct column *column);
const struct column *sheet_active_column(const struct sheet *sheet);
/* With one run, only the figure's median is set. */
struct paired_value sheet_value(const struct sheet *sheet, const struct row *row,
				const struct column *column);
/* Whether the row has values in the run that is shown, and not only in the base. */
bool sheet_owns(const struct sheet *sheet, const struct row *row);

#endif
