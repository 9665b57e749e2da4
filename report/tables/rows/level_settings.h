/* A row for each level's flags and tunables; or several, if its CPUs are not set alike. */
#ifndef REPORT_TABLES_ROWS_LEVEL_SETTINGS_H
#define REPORT_TABLES_ROWS_LEVEL_SETTINGS_H

#include "report/tables/table.h"

extern const struct table_kind level_settings_table;

/* True if the CPU's domain at the level is known to lack SD_BALANCE_NEWIDLE. */
bool lacks_newidle_flag(const struct account *account, uint32_t cpu, uint32_t level);

/* "min_interval 2 ms, ..."; and "SD_BALANCE_NEWIDLE ...", after its CPUs if the level has others.
 */
void put_tunables(struct buf *out, const struct row *row);
void put_flags(struct buf *out, const struct row *row);
/* True if the row is of that level, and of one of the scope's CPUs. */
bool settings_apply_to(const struct row *row, const struct scope *scope);

#endif
