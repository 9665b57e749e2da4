/* The machine at one moment: each CPU's state, and its chain of domains with their levels. */
#ifndef TOPOLOGY_HIERARCHY_H
#define TOPOLOGY_HIERARCHY_H

#include "parse/snapshot.h"
#include "parse/sources/topology.h"
#include "report/topology/levels.h"

enum cpu_state {
	CPU_UNKNOWN, /* nothing says that it exists */
	CPU_BALANCED,
	CPU_NO_DOMAINS,
	CPU_OFFLINE,
	CPU_HOLE, /* never listed, though a higher one is: offline, or not fitted */
};
extern const char *const cpu_state_names[];

struct cpu_domain {
	const struct span *span;
	uint32_t level;
};

struct hierarchy_cpu {
	enum cpu_state state;
	const char *reason; /* why it has no domains, or NULL */
	uint32_t first_domain, nr_domains;
};

struct hierarchy {
	VEC(struct hierarchy_cpu) cpus; /* by CPU number */
	VEC(struct cpu_domain) domains; /* each chain innermost first */
};

static inline const struct hierarchy_cpu *hierarchy_cpu(const struct hierarchy *hierarchy,
							uint32_t cpu)
{
	static const struct hierarchy_cpu unknown;

	return cpu < hierarchy->cpus.len ? &hierarchy->cpus.at[cpu] : &unknown;
}

static inline struct cpu_domain *hierarchy_domain(const struct hierarchy *hierarchy, uint32_t cpu,
						  uint32_t index)
{
	return &hierarchy->domains.at[hierarchy->cpus.at[cpu].first_domain + index];
}

/* Whether some sample has listed the CPU, or said that it exists. */
static inline bool hierarchy_has_seen(const struct hierarchy *hierarchy, uint32_t cpu)
{
	return hierarchy_cpu(hierarchy, cpu)->state != CPU_UNKNOWN &&
	       hierarchy_cpu(hierarchy, cpu)->state != CPU_HOLE;
}

/* These give NULL if the CPU has no such domain. */
const struct span *hierarchy_span(const struct hierarchy *hierarchy, uint32_t cpu, uint32_t level);
const struct span *hierarchy_partition(const struct hierarchy *hierarchy, uint32_t cpu);

/*
 * Fills an empty shape. CPUs in `unlisted`, and chains that the input cuts short, stay as they
 * were in `old`. The links of the sample's own domains are left for naming.h to give levels.
 */
void hierarchy_build(struct hierarchy *hierarchy, const struct hierarchy *old,
		     const struct snapshot *snap, const struct topology *topology,
		     const struct cpuset *unlisted);
void hierarchy_free(struct hierarchy *hierarchy);

#endif
