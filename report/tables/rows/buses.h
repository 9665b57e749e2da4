/* Bus and uncore events: a row for the machine, then for each package if there are several. */
#ifndef ROWS_BUSES_H
#define ROWS_BUSES_H

#include "report/tables/table.h"

/* It has no rows if the run has no such events. */
extern const struct table_kind bus_table;

#endif
