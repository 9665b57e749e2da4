#include "report/topology/hierarchy.h"

const char *const cpu_state_names[] = {
	[CPU_UNKNOWN] = "unknown", [CPU_BALANCED] = "balanced", [CPU_NO_DOMAINS] = "no-domains",
	[CPU_OFFLINE] = "offline", [CPU_HOLE] = "offline",
};

const struct span *shape_span(const struct shape *shape, uint32_t cpu, uint32_t level)
{
	for (uint32_t i = 0; i < shape_cpu(shape, cpu)->nr_links; i++)
		if (shape_link(shape, cpu, i)->level == level)
			return shape_link(shape, cpu, i)->span;
	return NULL;
}

const struct span *shape_partition(const struct shape *shape, uint32_t cpu)
{
	const uint32_t links = shape_cpu(shape, cpu)->nr_links;

	return links ? shape_link(shape, cpu, links - 1)->span : NULL;
}

static const char *why_no_domains(const struct sample *sample, const struct snapshot_cpu *cpu)
{
	static const char *const reasons[NR_CPU_LISTS] = {
		[LIST_ISOLCPUS] = "isolcpus",
		[LIST_ISOLATED] = "isolated cpuset partition",
		[LIST_PARTITION] = "alone in its cpuset partition",
	};
	const struct topology *topology = sample->topology;

	if (cpu->cut)
		return "none in the input";
	if (!topology || cpuset_empty(&topology->lists[LIST_PRESENT]))
		return NULL;
	for (enum cpu_list list = LIST_ISOLCPUS; list < NR_CPU_LISTS; list++)
		if (cpuset_has(&topology->lists[list], cpu->cpu))
			return reasons[list];
	return sample->snap.cpus.len == 1 ? "the only online CPU" : NULL;
}

static struct shape_cpu *add_cpu(struct shape *shape, uint32_t cpu)
{
	vec_extend(&shape->cpus, cpu + 1);
	shape->cpus.at[cpu].first_link = (uint32_t)shape->links.len;
	return &shape->cpus.at[cpu];
}

static void keep_cpu(struct shape *shape, const struct shape *old, uint32_t cpu)
{
	struct shape_cpu *kept = add_cpu(shape, cpu);

	*kept = old->cpus.at[cpu];
	kept->first_link = (uint32_t)shape->links.len;
	for (uint32_t i = 0; i < kept->nr_links; i++)
		*vec_add(&shape->links) = *shape_link(old, cpu, i);
}

static bool starts_old_chain(const struct snapshot *snap, const struct snapshot_cpu *cpu,
			     const struct shape *old)
{
	if (cpu->nr_domains >= shape_cpu(old, cpu->cpu)->nr_links)
		return false;
	for (uint32_t i = 0; i < cpu->nr_domains; i++)
		if (snapshot_domain(snap, cpu, i)->span != shape_link(old, cpu->cpu, i)->span)
			return false;
	return true;
}

static void add_listed(struct shape *shape, const struct sample *sample,
		       const struct snapshot_cpu *listed)
{
	struct shape_cpu *cpu = add_cpu(shape, listed->cpu);

	cpu->nr_links = listed->nr_domains;
	cpu->state = cpu->nr_links ? CPU_BALANCED : CPU_NO_DOMAINS;
	cpu->reason = cpu->nr_links ? NULL : why_no_domains(sample, listed);
	for (uint32_t i = 0; i < cpu->nr_links; i++)
		*vec_add(&shape->links) =
			(struct link){ snapshot_domain(&sample->snap, listed, i)->span, NO_LEVEL };
}

void shape_build(struct shape *shape, const struct shape *old, const struct sample *sample,
		 const struct cpuset *unlisted)
{
	static const struct topology no_topology;
	const struct cpuset *present =
		&(sample->topology ? sample->topology : &no_topology)->lists[LIST_PRESENT];
	const struct snapshot *snap = &sample->snap;
	const uint32_t highest = vec_last(&snap->cpus)->cpu;
	const bool has_holes = cpuset_empty(present) && cpuset_empty(unlisted);

	vec_for_each(cpu, &snap->cpus) {
		if (cpu->cut && starts_old_chain(snap, cpu, old))
			keep_cpu(shape, old, cpu->cpu);
		else
			add_listed(shape, sample, cpu);
	}
	for (uint32_t cpu = 0; cpu < MAX(MAX(old->cpus.len, highest), present->len * 64); cpu++) {
		const bool was_seen = shape_has_seen(old, cpu);

		if (shape_cpu(shape, cpu)->state != CPU_UNKNOWN)
			continue;
		if (was_seen && cpuset_has(unlisted, cpu))
			keep_cpu(shape, old, cpu);
		else if (was_seen || cpuset_has(present, cpu))
			add_cpu(shape, cpu)->state = CPU_OFFLINE;
		else if (has_holes && cpu < highest)
			add_cpu(shape, cpu)->state = CPU_HOLE;
	}
}

void shape_free(struct shape *shape)
{
	vec_free(&shape->cpus);
	vec_free(&shape->links);
}
