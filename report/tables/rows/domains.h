/* The tree of domains, outermost first, with the CPUs that are in none beside it. */
#ifndef ROWS_DOMAINS_H
#define ROWS_DOMAINS_H

#include "report/tables/table.h"

extern const struct table_kind domain_table;
extern const struct row_kind total_row;

enum tree_option {
	TREE_CPUS = 1 << 0,  /* a row for each CPU, below its innermost domain */
	TREE_TOTAL = 1 << 1, /* a first row for all the CPUs, unless one domain has them all */
	TREE_ALWAYS_TOTAL = 1 << 2,
};

/* As table_build() with `domain_table`, which has none of the options. */
void table_build_tree(struct table *table, const struct view *view, unsigned options);

#endif
