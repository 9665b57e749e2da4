/* The columns that a table starts with. */
#ifndef TUI_DEFAULT_COLUMNS_H
#define TUI_DEFAULT_COLUMNS_H

#include "tui/table_view.h"

/* So many are on screen, however long the labels are. */
#define LEADING_COLUMNS 2
/* With two inputs: the waiting, and the three of the balancer. */
#define LEADING_COMPARED_COLUMNS 4

/* The usual ones of the report, in the order that suits a screen that may not hold them all. */
void list_usual_columns(const struct table_kind *kind, const struct view *view,
			struct column_list *columns);
void choose_default_columns(struct table_view *tv);

#endif
