/* A row for each CPU. Its parts are its domains, innermost first. */
#ifndef ROWS_CPUS_H
#define ROWS_CPUS_H

#include "report/tables/table.h"

extern const struct table_kind cpu_table;
extern const struct row_kind cpu_row;

/* Sets each row's `parent_id` to the id of its innermost domain in the tree. */
void cpu_table_link(struct table *cpus, const struct table *tree);

/* The row's CPU; or the first, for a row of CPUs that are all in one state. */
const struct hierarchy_cpu *row_cpu(const struct row *row);
void row_get_state(const struct row *row, struct datum *datum);
/* "no domains: isolcpus", "offline"; nothing for a CPU that is balanced. */
void put_cpu_state(struct buf *out, const struct hierarchy_cpu *cpu);

#endif
