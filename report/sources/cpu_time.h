/* Busy, idle, interrupt and steal time of each CPU, from /proc/stat. */
#ifndef REPORT_SOURCES_CPU_TIME_H
#define REPORT_SOURCES_CPU_TIME_H

#include "report/sources/source.h"

extern const struct source_analyser cpu_time_analyser;

/* True if the run has any /proc/stat. */
bool cpu_time_measured(const struct account *account);
/* In nanoseconds. */
struct counter cpu_time_busy(const struct account *account);
struct counter cpu_time_idle(const struct account *account);

#endif
