/* One of the report's tables, which the script can sort and fold. */
#ifndef REPORT_FORMAT_HTML_TABLE_H
#define REPORT_FORMAT_HTML_TABLE_H

#include "report/format/printer.h"
#include "report/tables/table.h"

/* A longer table shows `most` rows. It also keeps the highest of each column, for sorting. */
void html_table(struct printer *printer, struct table *table, const struct column_list *columns,
		size_t most);

#endif
