/* The machine at one moment: each CPU's state, and its chain of domains with their levels. */
#ifndef TOPOLOGY_HIERARCHY_H
#define TOPOLOGY_HIERARCHY_H

#include "parse/sample.h"
#include "report/topology/levels.h"

enum cpu_state {
	CPU_UNKNOWN, /* nothing says that it exists */
	CPU_BALANCED,
	CPU_NO_DOMAINS,
	CPU_OFFLINE,
	CPU_HOLE, /* never listed, though a higher one is: offline, or not fitted */
};
extern const char *const cpu_state_names[];

struct link {
	const struct span *span;
	uint32_t level;
};

struct shape_cpu {
	enum cpu_state state;
	const char *reason; /* why it has no domains, or NULL */
	uint32_t first_link, nr_links;
};

struct shape {
	VEC(struct shape_cpu) cpus; /* by CPU number */
	VEC(struct link) links;	    /* each chain innermost first */
};

static inline const struct shape_cpu *shape_cpu(const struct shape *shape, uint32_t cpu)
{
	static const struct shape_cpu unknown;

	return cpu < shape->cpus.len ? &shape->cpus.at[cpu] : &unknown;
}

static inline struct link *shape_link(const struct shape *shape, uint32_t cpu, uint32_t index)
{
	return &shape->links.at[shape->cpus.at[cpu].first_link + index];
}

/* Whether some sample has listed the CPU, or said that it exists. */
static inline bool shape_has_seen(const struct shape *shape, uint32_t cpu)
{
	return shape_cpu(shape, cpu)->state != CPU_UNKNOWN &&
	       shape_cpu(shape, cpu)->state != CPU_HOLE;
}

/* These give NULL if the CPU has no such domain. */
const struct span *shape_span(const struct shape *shape, uint32_t cpu, uint32_t level);
const struct span *shape_partition(const struct shape *shape, uint32_t cpu);

/*
 * Fills an empty shape. CPUs in `unlisted`, and chains that the input cuts short, stay as they
 * were in `old`. The links of the sample's own domains are left for naming.h to give levels.
 */
void shape_build(struct shape *shape, const struct shape *old, const struct sample *sample,
		 const struct cpuset *unlisted);
void shape_free(struct shape *shape);

#endif
