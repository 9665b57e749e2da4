/* The waiting by cause, and below each cause its holders. */
#ifndef REPORT_TABLES_ROWS_CAUSES_H
#define REPORT_TABLES_ROWS_CAUSES_H

#include "report/tables/table.h"
#include "report/waiting/party.h"

extern const struct table_kind cause_table;

enum wait_cause row_cause(const struct row *row);
/* Gives NULL for the row of a cause itself. */
const struct party *row_holder(const struct row *row);

#endif
