/* What sets CPUs apart within the tree: their kind of core, their capacity, and nohz_full. */
#ifndef REPORT_TABLES_CORE_TEXT_H
#define REPORT_TABLES_CORE_TEXT_H

#include "report/tables/view.h"

/* Appends what all the scope's CPUs have in common, such as " little" or " nohz_full". */
void put_common_traits(struct buf *out, const struct scope *scope);
/* "little 0-3 (capacity 446), big 4-7 (capacity 1024), nohz_full 6-7"; nothing if the CPUs are
 * alike. */
void put_core_summary(struct buf *out, const struct view *view);

#endif
