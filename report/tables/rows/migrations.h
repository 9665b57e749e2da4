/* A trace's migrations: a row for each level and cause, and one for each pair of CPUs. */
#ifndef REPORT_TABLES_ROWS_MIGRATIONS_H
#define REPORT_TABLES_ROWS_MIGRATIONS_H

#include "report/tables/table.h"

extern const struct table_kind migration_table, migration_pair_table;

#endif
