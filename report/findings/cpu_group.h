/* The CPUs that a rule picks out, summed. */
#ifndef FINDINGS_CPU_GROUP_H
#define FINDINGS_CPU_GROUP_H

#include "report/findings/rule_input.h"

struct cpu_group {
	struct cpuset set;
	VEC(uint32_t) cpus;
	struct scope scope;
	double busy; /* in CPUs */
};

typedef bool cpu_test(const struct rule_input *input, const struct cpu_activity *cpu);

struct cpu_group cpu_group_of(const struct rule_input *input, const struct cpuset *cpus);
struct cpu_group cpu_group_where(const struct rule_input *input, cpu_test *test);
/* The same, within the partitions of another group's CPUs. */
struct cpu_group cpu_group_beside(const struct rule_input *input, const struct cpu_group *other,
				  cpu_test *test);
void cpu_group_free(struct cpu_group *group);
#define AUTO_GROUP __attribute__((cleanup(cpu_group_free)))

#endif
