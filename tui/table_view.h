/* One of report's tables as a list on screen: what is folded, filtered, sorted and selected. */
#ifndef TUI_TABLE_VIEW_H
#define TUI_TABLE_VIEW_H

#include "report/compare/repeats.h"
#include "tui/setup.h"

#define LIST_WIDTH 16

/* A position in a list that is longer than its window. */
struct scroll {
	size_t cursor, top;
};

/* Moves the cursor by so much, within the list. */
void scroll_move(struct scroll *scroll, long by, size_t len);
/* Moves the window so that the cursor is in it. */
void scroll_follow(struct scroll *scroll, size_t len, size_t height);

/* The earlier runs of both sides. */
struct side_runs {
	VEC(struct view) views[NR_SIDES];
	const struct comparison *comparison;
	bool whole; /* B's last run is shown whole, and so stands with its others */
};

struct table_view {
	const struct table_kind *kind;
	const struct view *view, *base_view; /* the second is NULL unless two runs are shown */
	const struct side_runs *side_runs;
	struct repeats repeats[NR_SIDES];
	struct table table, base;
	struct pairing pairing;

	struct column_list columns; /* amounts, even while their rates are shown */
	struct column_list unseen;  /* usual ones that no row has had a value of; they wait here */
	struct column_list usual;   /* the order in which they take their places */
	VEC(char *) keys;	    /* of all three lists, while it is detached */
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
	bool is_detached;
	bool stale;	   /* the views have changed since it was built */
	uint64_t selected; /* an identity, which outlasts sorting and new samples */
};

/* Builds the table anew from the views, and keeps the selection. */
void table_view_build(struct table_view *tv);
/* After a change of order, or of the window of time. */
void table_view_sort(struct table_view *tv);
/* After a change of what is folded or filtered. */
void table_view_list(struct table_view *tv);
/* Before and after the analysis is replaced. It keeps all that the user chose. */
void table_view_detach(struct table_view *tv);
void table_view_attach(struct table_view *tv, const struct columns *columns);
void table_view_free(struct table_view *tv);

/* These give NULL for an empty list. */
const struct row *table_view_row(const struct table_view *tv, size_t line);
const struct row *table_view_current(const struct table_view *tv);
void table_view_move(struct table_view *tv, long by);
/* Unfolds, and drops the filter, as far as it takes to show the row. */
void table_view_select(struct table_view *tv, const struct row *row);
/* The innermost row that has all these CPUs, or else the first of them. */
const struct row *table_view_find_cpus(const struct table_view *tv, const struct cpuset *cpus);
/* Selects the next match in either direction, round the ends. Returns false if there is none. */
bool table_view_search(struct table_view *tv, const char *text, int direction);

bool table_view_is_folded(const struct table_view *tv, const struct row *row);
void table_view_fold(struct table_view *tv, const struct row *row, bool folded);
/* Folds at the depth that leaves about so many lines. */
void table_view_fold_to_fit(struct table_view *tv, size_t lines);
/* Folds one more level. Once all are folded, it unfolds them all. */
void table_view_cycle_depth(struct table_view *tv);

void table_view_put_label(struct buf *out, const struct table_view *tv, const struct row *row,
			  bool ascii);
/* A column as it is shown: its rate, while rates are. */
const struct column *table_view_shown_column(const struct table_view *tv,
					     const struct column *column);
const struct column *table_view_active_column(const struct table_view *tv);
/* With one run, only `value` is set. */
struct paired_value table_view_value(const struct table_view *tv, const struct row *row,
				     const struct column *column);
/* True if some row has a value of it, on either side. */
bool table_view_has_values(const struct table_view *tv, const struct column *column);
/* True if the row has values in the run that is shown, and not only in the base. */
bool table_view_owns(const struct table_view *tv, const struct row *row);

#endif
