/* The most that real-time threads ran on each CPU, in the latest interval and in the one before. */
#ifndef REPORT_SOURCES_THREADS_REAL_TIME_RUNS_H
#define REPORT_SOURCES_THREADS_REAL_TIME_RUNS_H

#include <stdbool.h>

#include "lib/mem.h"

struct real_time_runs {
	struct ns_by_cpu {
		uint64_t *at;
		size_t len, cap;
	} latest, before;
};

void real_time_runs_begin_interval(struct real_time_runs *runs);
void real_time_runs_add(struct real_time_runs *runs, uint32_t cpu, uint64_t ran_ns);
uint64_t real_time_runs_on(const struct real_time_runs *runs, uint32_t cpu, bool with_before);
void real_time_runs_free(struct real_time_runs *runs);

#endif
