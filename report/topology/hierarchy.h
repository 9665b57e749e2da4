/* The machine at one moment: each CPU's state, and its domains with their levels. */
#ifndef TOPOLOGY_HIERARCHY_H
#define TOPOLOGY_HIERARCHY_H

#include "parse/schedstat/snapshot.h"
#include "parse/sources/topology.h"
#include "report/topology/levels.h"

enum cpu_state {
	CPU_UNKNOWN, /* nothing says that it exists */
	CPU_BALANCED,
	CPU_NO_DOMAINS,
	CPU_DOMAINS_UNKNOWN, /* online, but the input lacks its domain lines */
	CPU_OFFLINE,
	CPU_ABSENT, /* never listed, though a higher one is: offline, or not fitted */
};
extern const char *const cpu_state_names[];

/* One struct sched_domain: a CPU has its own for each level. */
struct cpu_domain {
	const struct span *span;
	uint32_t level;
};

struct hierarchy_cpu {
	enum cpu_state state;
	const char *reason; /* why it has no domains, or NULL */
	uint32_t first_domain, nr_domains;
	uint32_t nr_listed; /* of those, the ones that it had lines for */
	bool cut;	    /* it may have outer domains that are not known */
	bool lost_lines;    /* it was cut, though other CPUs may have shown its outer domains */
};

struct hierarchy {
	VEC(struct hierarchy_cpu) cpus;	   /* by CPU number */
	VEC(struct cpu_domain) domains;	   /* each CPU's, innermost first */
	VEC(const struct span *) packages; /* by CPU number; NULL where unknown */
	struct cpuset listed;		   /* the CPUs that have lines in the snapshot */

	/* An excerpt of text, or perf with -C, leaves out the lines of CPUs that are online. */
	struct cpuset unlisted;	    /* left out of this snapshot */
	struct cpuset never_listed; /* and of every one before it */
	bool has_cut_cpus;
	bool may_lack_cpus; /* an excerpt ended before any mask could say */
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

/* The level of the CPU's domain with this index, or NO_LEVEL if it has no such domain. */
static inline uint32_t cpu_level_at(const struct hierarchy *hierarchy, uint32_t cpu, uint64_t index)
{
	return index < hierarchy_cpu(hierarchy, cpu)->nr_domains
		       ? hierarchy_domain(hierarchy, cpu, (uint32_t)index)->level
		       : NO_LEVEL;
}

static inline bool cpu_is_online(const struct hierarchy_cpu *cpu)
{
	return cpu->state == CPU_BALANCED || cpu->state == CPU_NO_DOMAINS ||
	       cpu->state == CPU_DOMAINS_UNKNOWN;
}

/* These give NULL if the CPU has no such domain, or if its package is unknown. */
const struct span *hierarchy_span(const struct hierarchy *hierarchy, uint32_t cpu, uint32_t level);
const struct span *hierarchy_partition(const struct hierarchy *hierarchy, uint32_t cpu);
const struct span *hierarchy_package(const struct hierarchy *hierarchy, uint32_t cpu);

/*
 * True if the input leaves out a CPU of `span`, or with NULL of the machine. Only the CPUs in
 * `filter` count, unless that is empty.
 */
bool hierarchy_lacks_cpus(const struct hierarchy *hierarchy, const struct cpuset *filter,
			  const struct span *span);

struct hierarchy_input {
	const struct snapshot *snap;
	const struct topology *topology;
	enum input_kind kind;
	const struct hierarchy *old; /* of the sample before; empty for the first */
};

/*
 * Fills an empty hierarchy. CPUs and domains that the input leaves out stay as they were in `old`.
 * The snapshot's own domains have NO_LEVEL, until naming_apply() gives them one.
 */
void hierarchy_build(struct hierarchy *hierarchy, const struct hierarchy_input *input);
/*
 * Once the domains have levels: gives each cut CPU the outer domains that other CPUs' masks show.
 */
void hierarchy_complete(struct hierarchy *hierarchy, const struct levels *levels);
void hierarchy_free(struct hierarchy *hierarchy);

#endif
