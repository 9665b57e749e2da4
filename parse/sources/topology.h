/* What is known of the hardware and its isolation: enough to name levels and explain gaps. */
#ifndef PARSE_SOURCES_TOPOLOGY_H
#define PARSE_SOURCES_TOPOLOGY_H

#include "parse/sources/source.h"

/* What CPUs can share. */
enum sharing {
	SHARE_CORE,
	SHARE_CLUSTER,
	SHARE_CACHE,
	SHARE_NODE,
	SHARE_BOOK, /* only s390 has this and the next */
	SHARE_DRAWER,
	SHARE_PACKAGE,
	NR_SHARINGS
};
extern const char *const sharing_names[NR_SHARINGS];

enum cpu_list {
	LIST_PRESENT,
	LIST_ISOLCPUS,	/* isolated at boot */
	LIST_ISOLATED,	/* in an isolated cpuset partition */
	LIST_PARTITION, /* in a cpuset partition of another kind */
	LIST_NOHZ_FULL,
	LIST_P_CORES, /* of an Intel hybrid */
	LIST_E_CORES,
	NR_CPU_LISTS
};
extern const char *const cpu_list_names[NR_CPU_LISTS];

struct topology_cpu {
	const struct span *shares[NR_SHARINGS];
	uint32_t capacity;	       /* 1024 for the biggest; 0 if unknown */
	uint32_t first_name, nr_names; /* its domains' names in debugfs */
};

enum domain_tunable {
	TUNABLE_MIN_INTERVAL,
	TUNABLE_MAX_INTERVAL,
	TUNABLE_BUSY_FACTOR,
	TUNABLE_IMBALANCE_PCT,
	TUNABLE_CACHE_NICE_TRIES,
	NR_DOMAIN_TUNABLES
};
extern const char *const domain_tunable_names[NR_DOMAIN_TUNABLES];

/* Of the domain with this index, on each of the CPUs. */
struct domain_setting {
	uint32_t index;
	const struct span *cpus;
	uint64_t tunables[NR_DOMAIN_TUNABLES];
	const char *flags; /* as debugfs lists them; equal texts have one address */
};

struct topology {
	VEC(struct topology_cpu) cpus; /* by CPU number */
	VEC(const char *) names;
	VEC(struct domain_setting) settings;
	struct cpuset lists[NR_CPU_LISTS];
	uint32_t least_capacity, most_capacity;
	bool has_nohz_full; /* that list was recorded, if only as empty */
};

extern const struct source_parser topology_parser;

/* The latest that the run has given; an empty one if it has given none. */
const struct topology *run_topology(const struct run_info *info);
struct topology *run_edit_topology(struct run_info *info);

/* powerpc and s390 have levels of their own, which cores, caches and nodes would name wrongly. */
bool topology_names_levels_on(const char *arch);
void topology_add(struct topology *topology, enum sharing sharing, const struct span *span);
/* Gives NULL where it is not known. */
const struct span *topology_shared(const struct topology *topology, uint32_t cpu,
				   enum sharing sharing);

uint32_t topology_capacity(const struct topology *topology, uint32_t cpu);
/* "big", "medium", "little", "P-core" or "E-core"; NULL if the cores are alike, or nothing says. */
const char *topology_core_kind(const struct topology *topology, uint32_t cpu);
/* True for a core of the slowest kind, and of the fastest, on a machine that has several. */
bool topology_is_little(const struct topology *topology, uint32_t cpu);
bool topology_is_big(const struct topology *topology, uint32_t cpu);

void topology_free(struct topology *topology);

#endif
