/* What the pictures show of a row: its own columns, as shares of its CPUs' time. */
#ifndef TABLES_CPU_LOAD_H
#define TABLES_CPU_LOAD_H

#include "report/tables/view.h"

/* A share is a lower bound if its column is, and absent if that is, or if there is no clock. */
struct cpu_load {
	struct value ran_ns, waited_ns;
	struct value busy_pct; /* BUSY; or, if `from_ran`, the share that tasks ran */
	struct value waiting;  /* the mean number of tasks, for each CPU */
	bool from_ran;
	bool is_estimate; /* the times are from sampled threads */
};

struct cpu_load cpu_load_of(const struct view *view, const struct scope *scope);
/* True if BUSY is not measured, so that the pictures show RAN. */
bool cpu_load_is_from_ran(const struct view *view);

#endif
