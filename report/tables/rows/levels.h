/* A row for each level, innermost first: its domains' counters, summed over the CPUs. */
#ifndef ROWS_LEVELS_H
#define ROWS_LEVELS_H

#include "report/tables/table.h"

extern const struct table_kind level_table;

#endif
