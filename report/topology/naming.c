#include "report/topology/naming.h"

#include "report/topology/level_guess.h"

/* Names one CPU's domains. Returns false if it cannot. */
typedef bool name_domains_fn(const struct naming *naming, const struct snapshot_cpu *cpu,
			     const char **names);

static bool from_kernel(const struct naming *naming, const struct snapshot_cpu *cpu,
			const char **names)
{
	for (uint32_t i = 0; i < cpu->nr_domains; i++) {
		names[i] = snapshot_domain(naming->input->snap, cpu, i)->name;
		if (!names[i])
			return false;
	}
	return true;
}

static bool from_debugfs(const struct naming *naming, const struct snapshot_cpu *cpu,
			 const char **names)
{
	const struct topology *topology = naming->input->topology;

	if (cpu->cpu >= topology->cpus.len ||
	    topology->cpus.at[cpu->cpu].nr_names != cpu->nr_domains)
		return false;
	memcpy(names, &topology->names.at[topology->cpus.at[cpu->cpu].first_name],
	       cpu->nr_domains * sizeof(*names));
	return true;
}

/* What the kernel calls the level that spans a NUMA node. */
static const char *node_level_name(const struct naming *naming, const struct span *node,
				   const struct span *package)
{
	const uint32_t version = kernel_version(naming->kernel);

	if (node && package && node != package && cpuset_subset(&node->cpus, &package->cpus))
		return "NODE";
	if (naming->input->snap->version == 15 && version && version < KERNEL_VERSION(6, 7))
		return "DIE";
	return "PKG";
}

/*
 * sd_init() cuts each unit of hardware down to the CPU's partition. Of two levels that come out
 * equal, sd_parent_degenerate() keeps the lower. So a domain is the smallest unit that equals it
 * within the partition.
 */
static bool from_topology(const struct naming *naming, const struct snapshot_cpu *cpu,
			  const char **names)
{
	const struct snapshot *snap = naming->input->snap;
	const struct topology *topology = naming->input->topology;
	const struct span *partition = snapshot_partition(snap, cpu), *const * shares, *node,
			  *cache;

	if (!topology_shared(topology, cpu->cpu, SHARE_CORE))
		return false;
	shares = topology->cpus.at[cpu->cpu].shares;
	node = shares[SHARE_NODE] ? shares[SHARE_NODE] : partition;
	/* On s390, sysfs lists only a core's own caches. */
	cache = shares[SHARE_CACHE] && !shares[SHARE_BOOK] ? shares[SHARE_CACHE]
							   : shares[SHARE_PACKAGE];
	if (cache && cpuset_subset(&node->cpus, &cache->cpus))
		cache = node;

	const struct {
		const struct span *unit;
		const char *name;
	} units[] = {
		{ shares[SHARE_CORE], "SMT" },
		{ cache && shares[SHARE_CLUSTER] && shares[SHARE_CLUSTER]->count < cache->count
			  ? shares[SHARE_CLUSTER]
			  : NULL,
		  "CLS" },
		{ cache, "MC" },
		{ shares[SHARE_BOOK], "BOOK" },
		{ shares[SHARE_DRAWER], "DRAWER" },
		{ node, node_level_name(naming, shares[SHARE_NODE], shares[SHARE_PACKAGE]) },
	};
	for (uint32_t i = 0; i < cpu->nr_domains; i++) {
		const struct cpuset *span = &snapshot_domain(snap, cpu, i)->span->cpus;

		names[i] = NULL;
		array_for_each(unit, units)
			if (!names[i] && unit->unit &&
			    cpuset_equal_within(&unit->unit->cpus, span, &partition->cpus))
				names[i] = unit->name;
		if (!names[i] && cpuset_subset(span, &node->cpus))
			return false;
		names[i] = names[i] ? names[i] : "NUMA";
	}
	return true;
}

static bool names_every_cpu(const struct naming *naming, name_domains_fn *name_domains)
{
	const char *names[MAX_DOMAINS];

	vec_for_each(cpu, &naming->input->snap->cpus)
		if (cpu->nr_domains && !name_domains(naming, cpu, names))
			return false;
	return true;
}

/* Sets the level of each of one CPU's domains. Returns false if there are too many levels. */
static bool find_levels(struct levels *levels, const char *const *names, uint32_t count,
			enum name_origin origin, uint32_t *ids)
{
	for (uint32_t i = 0; i < count; i++) {
		struct level level = { 0 };
		uint32_t repeat = 0;

		for (uint32_t j = 0; j < i; j++)
			repeat += streq(names[j], names[i]);
		level_set_name(&level, names[i], repeat, origin);
		ids[i] = levels_named(levels, &level, i ? ids[i - 1] : NO_LEVEL);
		if (ids[i] == NO_LEVEL)
			return false;
	}
	return true;
}

static bool apply_names(const struct naming *naming, name_domains_fn *name_domains,
			enum name_origin origin)
{
	const char *last_names[MAX_DOMAINS] = { 0 };
	uint32_t ids[MAX_DOMAINS] = { 0 };

	vec_for_each(cpu, &naming->input->snap->cpus) {
		const char *names[MAX_DOMAINS];
		const size_t size = cpu->nr_domains * sizeof(*names);

		if (!cpu->nr_domains || !name_domains(naming, cpu, names))
			continue;
		/* Most CPUs have the levels of the one before. */
		if (memcmp(names, last_names, size) != 0) {
			if (!find_levels(naming->levels, names, cpu->nr_domains, origin, ids))
				return false;
			memset(last_names, 0, sizeof(last_names));
			memcpy(last_names, names, size);
		}
		for (uint32_t i = 0; i < cpu->nr_domains; i++)
			hierarchy_domain(naming->hierarchy, cpu->cpu, i)->level = ids[i];
	}
	return true;
}

static bool apply_best(const struct naming *naming)
{
	if (names_every_cpu(naming, from_kernel))
		return apply_names(naming, from_kernel,
				   naming->input->snap->from_sysfs ? NAME_TOPOLOGY : NAME_KERNEL);
	if (!naming->user_names->len && names_every_cpu(naming, from_debugfs))
		return apply_names(naming, from_debugfs, NAME_DEBUGFS);
	if (!naming->user_names->len && names_every_cpu(naming, from_topology))
		return apply_names(naming, from_topology, NAME_TOPOLOGY);
	return level_guess_apply(naming->levels, naming->hierarchy, naming->input->old,
				 naming->user_names);
}

int naming_apply(const struct naming *naming, struct error *err)
{
	/* Distributions end the release in the architecture. */
	const char *arch = naming->arch ? naming->arch : naming->kernel;

	if (!apply_best(naming))
		return error_set(err, "more than the limit of %d levels", MAX_LEVELS);
	levels_find_caches(naming->levels,
			   arch && (strstr(arch, "ppc") || strstr(arch, "powerpc")));
	return 0;
}
