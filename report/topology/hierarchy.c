#include "report/topology/hierarchy.h"

const char *const cpu_state_names[] = {
	[CPU_UNKNOWN] = "unknown", [CPU_BALANCED] = "balanced", [CPU_NO_DOMAINS] = "no-domains",
	[CPU_OFFLINE] = "offline", [CPU_HOLE] = "offline",
};

const struct span *hierarchy_span(const struct hierarchy *hierarchy, uint32_t cpu, uint32_t level)
{
	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu)->nr_domains; i++)
		if (hierarchy_domain(hierarchy, cpu, i)->level == level)
			return hierarchy_domain(hierarchy, cpu, i)->span;
	return NULL;
}

const struct span *hierarchy_partition(const struct hierarchy *hierarchy, uint32_t cpu)
{
	const uint32_t domains = hierarchy_cpu(hierarchy, cpu)->nr_domains;

	return domains ? hierarchy_domain(hierarchy, cpu, domains - 1)->span : NULL;
}

static const char *why_no_domains(const struct snapshot *snap, const struct topology *topology,
				  const struct snapshot_cpu *cpu)
{
	static const char *const reasons[NR_CPU_LISTS] = {
		[LIST_ISOLCPUS] = "isolcpus",
		[LIST_ISOLATED] = "isolated cpuset partition",
		[LIST_PARTITION] = "alone in its cpuset partition",
	};

	if (cpu->cut)
		return "none in the input";
	if (cpuset_empty(&topology->lists[LIST_PRESENT]))
		return NULL;
	for (enum cpu_list list = LIST_ISOLCPUS; list < NR_CPU_LISTS; list++)
		if (cpuset_has(&topology->lists[list], cpu->cpu))
			return reasons[list];
	return snap->cpus.len == 1 ? "the only online CPU" : NULL;
}

static struct hierarchy_cpu *add_cpu(struct hierarchy *hierarchy, uint32_t cpu)
{
	vec_extend(&hierarchy->cpus, cpu + 1);
	hierarchy->cpus.at[cpu].first_domain = (uint32_t)hierarchy->domains.len;
	return &hierarchy->cpus.at[cpu];
}

static void keep_cpu(struct hierarchy *hierarchy, const struct hierarchy *old, uint32_t cpu)
{
	struct hierarchy_cpu *kept = add_cpu(hierarchy, cpu);

	*kept = old->cpus.at[cpu];
	kept->first_domain = (uint32_t)hierarchy->domains.len;
	for (uint32_t i = 0; i < kept->nr_domains; i++)
		*vec_add(&hierarchy->domains) = *hierarchy_domain(old, cpu, i);
}

static bool starts_old_chain(const struct snapshot *snap, const struct snapshot_cpu *cpu,
			     const struct hierarchy *old)
{
	if (cpu->nr_domains >= hierarchy_cpu(old, cpu->cpu)->nr_domains)
		return false;
	for (uint32_t i = 0; i < cpu->nr_domains; i++)
		if (snapshot_domain(snap, cpu, i)->span != hierarchy_domain(old, cpu->cpu, i)->span)
			return false;
	return true;
}

static void add_listed(struct hierarchy *hierarchy, const struct snapshot *snap,
		       const struct topology *topology, const struct snapshot_cpu *listed)
{
	struct hierarchy_cpu *cpu = add_cpu(hierarchy, listed->cpu);

	cpu->nr_domains = listed->nr_domains;
	cpu->state = cpu->nr_domains ? CPU_BALANCED : CPU_NO_DOMAINS;
	cpu->reason = cpu->nr_domains ? NULL : why_no_domains(snap, topology, listed);
	for (uint32_t i = 0; i < cpu->nr_domains; i++)
		*vec_add(&hierarchy->domains) =
			(struct cpu_domain){ snapshot_domain(snap, listed, i)->span, NO_LEVEL };
}

void hierarchy_build(struct hierarchy *hierarchy, const struct hierarchy *old,
		     const struct snapshot *snap, const struct topology *topology,
		     const struct cpuset *unlisted)
{
	const struct cpuset *present = &topology->lists[LIST_PRESENT];
	const uint32_t highest = vec_last(&snap->cpus)->cpu;
	const bool has_holes = cpuset_empty(present) && cpuset_empty(unlisted);

	vec_for_each(cpu, &snap->cpus) {
		if (cpu->cut && starts_old_chain(snap, cpu, old))
			keep_cpu(hierarchy, old, cpu->cpu);
		else
			add_listed(hierarchy, snap, topology, cpu);
	}
	for (uint32_t cpu = 0; cpu < MAX(MAX(old->cpus.len, highest), present->len * 64); cpu++) {
		const bool was_seen = hierarchy_has_seen(old, cpu);

		if (hierarchy_cpu(hierarchy, cpu)->state != CPU_UNKNOWN)
			continue;
		if (was_seen && cpuset_has(unlisted, cpu))
			keep_cpu(hierarchy, old, cpu);
		else if (was_seen || cpuset_has(present, cpu))
			add_cpu(hierarchy, cpu)->state = CPU_OFFLINE;
		else if (has_holes && cpu < highest)
			add_cpu(hierarchy, cpu)->state = CPU_HOLE;
	}
}

void hierarchy_free(struct hierarchy *hierarchy)
{
	vec_free(&hierarchy->cpus);
	vec_free(&hierarchy->domains);
}
