/* How busy some CPUs were, and how many tasks waited, as shares that a bar can show. */
#ifndef TABLES_CPU_LOAD_H
#define TABLES_CPU_LOAD_H

#include "report/tables/view.h"

/* NAN where unknown. A queue of 1 is one task waiting for each CPU, and it can be more. */
struct cpu_load {
	double busy, queue;
};

/* The window's length; or, with no clock, the longest that any one CPU ran. */
double cpu_load_full_ns(const struct view *view);
struct cpu_load cpu_load_of(const struct scope *scope, double full_ns);

#endif
