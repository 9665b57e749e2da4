/* The cpu lines of /proc/stat. */
#ifndef PARSE_SOURCES_CPU_TIME_H
#define PARSE_SOURCES_CPU_TIME_H

#include "parse/sources/source.h"

/* As show_stat() prints them. Guest time follows, and is already part of user and nice. */
enum cpu_time_field {
	TIME_USER,
	TIME_NICE,
	TIME_SYSTEM,
	TIME_IDLE,
	TIME_IOWAIT,
	TIME_IRQ,
	TIME_SOFTIRQ,
	TIME_STEAL,
	NR_TIME_FIELDS
};

struct cpu_time {
	uint32_t cpu;
	uint64_t ticks[NR_TIME_FIELDS]; /* of USER_HZ */
};

struct cpu_times {
	struct cpu_time *at; /* by ascending CPU */
	size_t len, cap;
};

extern const struct source_parser cpu_time_parser;

const struct cpu_times *sample_cpu_times(const struct sample *sample);

#endif
