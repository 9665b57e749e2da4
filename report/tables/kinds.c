#include "report/tables/kinds.h"

#include "report/tables/rows/causes.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/decisions.h"
#include "report/tables/rows/domains.h"
#include "report/tables/rows/intervals.h"
#include "report/tables/rows/waits.h"
#include "report/tables/table.h"

/* clang-format off */
const struct table_kind *const table_kinds[] = {
	&level_table,
	&domain_table,
	&cpu_table,
	&interval_table,
	&cause_table,
	&thread_table,
	&process_table,
	&cgroup_table,
	&interrupt_table,
	&wait_table,
	&migration_table,
	&decision_table,
	NULL,
};
/* clang-format on */
