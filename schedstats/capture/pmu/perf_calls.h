/* The system calls behind counting, in one table, so that tests can stand in for a PMU. */
#ifndef PMU_PERF_CALLS_H
#define PMU_PERF_CALLS_H

#include <sys/types.h>

#include "schedstats/capture/pmu/pmu.h"

struct perf_calls {
	/* Opens a counter on a CPU, disabled if it leads. `leader` is -1 for a new group. */
	int (*open)(const struct encoding *encoding, const char *modifiers, uint32_t cpu,
		    int leader, uint64_t *id);
	void (*enable)(int leader);
	/* Gives 64-bit words: the count of members, two times, then each member's value and id. */
	ssize_t (*read)(int leader, void *words, size_t size);
	int (*close)(int fd);
	uint64_t (*now_ns)(void);
};

extern const struct perf_calls real_perf_calls;

/* As `open`, and tries what older kernels and some PMUs need. A failure leaves the first errno. */
int perf_open_with_fallbacks(const struct perf_calls *calls, const struct encoding *encoding,
			     const char *modifiers, uint32_t cpu, int leader, uint64_t *id);

#endif
