/* Busy, idle, interrupt and steal time of each CPU, from /proc/stat. */
#ifndef REPORT_SOURCES_CPU_TIME_H
#define REPORT_SOURCES_CPU_TIME_H

#include "parse/sources/cpu_time.h"
#include "report/sources/source.h"

extern const struct source_analyser cpu_time_analyser;

/* True if the run has any /proc/stat. */
bool cpu_time_measured(const struct account *account);

/* Of one CPU in the latest interval. */
struct cpu_use {
	uint64_t busy_ns;
	uint64_t interrupt_ns; /* the part of that which interrupts and the host took */
	uint64_t tick_ns;      /* the unit that they were counted in; 0 if they are unknown */
};

struct cpu_use cpu_time_latest(const struct account *account, uint32_t cpu);
/* In nanoseconds. `part` is TIME_IRQ, TIME_SOFTIRQ or TIME_STEAL. */
struct counter cpu_time_part(const struct account *account, enum cpu_time_field part);
struct counter cpu_time_busy(const struct account *account);
struct counter cpu_time_idle(const struct account *account);

#endif
