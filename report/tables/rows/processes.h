/* A row for each process whose threads ran or waited, the most waiting first. */
#ifndef REPORT_TABLES_ROWS_PROCESSES_H
#define REPORT_TABLES_ROWS_PROCESSES_H

#include "report/tables/table.h"

extern const struct table_kind process_table;

#endif
