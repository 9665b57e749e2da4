/* Which columns a table shows. */
#ifndef TABLES_TABLE_COLUMNS_H
#define TABLES_TABLE_COLUMNS_H

#include "report/tables/table.h"

/* Appends those of --fields, or else the kind's usual ones, or every one if the query asks. */
void table_columns(const struct table_kind *kind, const struct view *view,
		   struct column_list *list);
/* Appends the columns of events and --metric that use any of these owners. */
void requested_columns(const struct view *view, unsigned owners, struct column_list *list);

#endif
