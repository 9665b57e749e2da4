/*
 * wait_ns, the time that tasks were runnable and not running, and its split among the causes. A
 * trace measures the split. Without one it is inferred, for each interval by itself.
 */
#ifndef REPORT_WAITING_WAITING_H
#define REPORT_WAITING_WAITING_H

#include "report/sources/source.h"
#include "report/waiting/log.h"

extern const struct source_analyser waiting_analyser;

/* What a cause rests on, the firmest first. */
enum basis { BASIS_MEASURED, BASIS_INFERRED, BASIS_UNKNOWN };

extern const char *const basis_names[];

enum basis waiting_basis(const struct account *account);
/* The counters of a CPU, by the enum thread_counter that stands for each. */
const struct counter *waiting_counters(const struct account *account);
/* Those of the selected CPUs. */
void waiting_visit_parts(const struct selection *selection, wait_visitor *visit, void *context);
/* Each part is a holder's run time on one CPU. The holder is NULL if it was not sampled. */
void waiting_visit_runs(const struct selection *selection, const struct cpuset *cpus,
			wait_visitor *visit, void *context);
/* Those of every thread, on any CPU. There are none unless the account `logs_each_thread`. */
void waiting_visit_thread_parts(const struct account *account, const struct window *window,
				wait_visitor *visit, void *context);
/* Those of one interval, counted from 0, on any CPU. */
void waiting_visit_interval(const struct account *account, uint64_t interval, enum part_kind kind,
			    wait_visitor *visit, void *context);
/* True if a long wait there was open at a sample, so that a part of it can be an interval late. */
bool waiting_may_be_displaced(const struct account *account, const struct window *window,
			      uint32_t cpu);

/* The first has wait_ns and the quota's part, and the second the other causes. */
column_lister waiting_list_columns, waiting_list_causes;

#endif
