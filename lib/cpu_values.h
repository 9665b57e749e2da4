/* The values that CPUs have for one setting. A zeroed one is empty. */
#ifndef LIB_CPU_VALUES_H
#define LIB_CPU_VALUES_H

#include "lib/cpuset.h"

struct cpu_values {
	struct cpu_value {
		char *text;
		struct cpuset cpus;
	} * at;
	size_t len, cap;
};

/* The CPUs that have this value, for the caller to add to. */
struct cpuset *cpu_values_find(struct cpu_values *values, const char *text);
/* Appends "5", or else "5 on 0-2; 7 on 3". */
void cpu_values_put(struct buf *out, const struct cpu_values *values);
void cpu_values_free(struct cpu_values *values);

#endif
