/* Busy, idle, interrupt and steal time of each CPU, from /proc/stat. */
#ifndef REPORT_SOURCES_CPU_TIME_H
#define REPORT_SOURCES_CPU_TIME_H

#include "parse/sources/cpu_time.h"
#include "report/sources/source.h"

extern const struct source_analyser cpu_time_analyser;

/* True if the run has any /proc/stat. */
bool cpu_time_measured(const struct account *account);
/* What interrupts and the host took of a CPU in the interval, rounded up; 0 if unknown. */
uint64_t cpu_time_not_for_tasks(const struct account *account, const struct interval *interval,
				uint32_t cpu);

/* In nanoseconds. `part` is TIME_IRQ, TIME_SOFTIRQ or TIME_STEAL. */
struct counter cpu_time_part(const struct account *account, enum cpu_time_field part);
struct counter cpu_time_busy(const struct account *account);
struct counter cpu_time_idle(const struct account *account);

#endif
