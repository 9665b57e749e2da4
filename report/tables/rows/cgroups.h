/* The tree of the cgroups that were in use, the busiest first. With --all, the idle ones too. */
#ifndef REPORT_TABLES_ROWS_CGROUPS_H
#define REPORT_TABLES_ROWS_CGROUPS_H

#include "report/tables/table.h"

extern const struct table_kind cgroup_table;

#endif
