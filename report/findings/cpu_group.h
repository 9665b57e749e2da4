/* The CPUs that a rule picks out, summed; and the start of a finding about them. */
#ifndef FINDINGS_CPU_GROUP_H
#define FINDINGS_CPU_GROUP_H

#include "report/findings/finding.h"
#include "report/findings/rule_input.h"

/* A zeroed one is empty. */
struct cpu_group {
	struct cpuset set;
	VEC(uint32_t) cpus;
	double wait_ns, waiting;
	double busy; /* in CPUs */
};

void cpu_group_add(struct cpu_group *group, const struct cpu_activity *cpu);
void cpu_group_free(struct cpu_group *group);
#define AUTO_GROUP __attribute__((cleanup(cpu_group_free)))

struct scope cpu_group_scope(const struct cpu_group *group, const struct rule_input *input);
double cpu_group_busy_pct(const struct cpu_group *group);

/* Empties the finding, and starts its evidence with "CPUs 0-3". */
void finding_begin(struct finding *finding, const struct cpu_group *group, double stake_ns);
/* Appends `lead` and "p99 3 ms, longest 9 ms", if a trace has them. */
void put_tail(struct buf *out, const char *lead, const struct rule_input *input,
	      const struct histogram *waits);
/* Adds " kept tasks waiting for 2 s (1.5 at a time)" to its evidence, and takes that waiting as
 * explained. */
void finding_put_waiting(struct finding *finding, const struct rule_input *input,
			 const struct cpu_group *group);

/*
 * Calls `check` for each partition in which a CPU has at least so many tasks waiting, and with NULL
 * for the CPUs that have no domains. `check` replaces the finding only if it has more at stake.
 */
bool check_each_partition(const struct rule_input *input, double least_waiting,
			  struct finding *finding,
			  void (*check)(const struct rule_input *input,
					const struct span *partition, struct finding *finding));

#endif
