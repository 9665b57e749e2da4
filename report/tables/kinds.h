/* Every table that --by can ask for. */
#ifndef TABLES_KINDS_H
#define TABLES_KINDS_H

#include "report/tables/table.h"

extern const struct table_kind *const table_kinds[]; /* ends with NULL */

#endif
