#include "report/topology/hierarchy.h"

const char *const cpu_state_names[] = {
	[CPU_UNKNOWN] = "unknown",	 [CPU_BALANCED] = "balanced",
	[CPU_NO_DOMAINS] = "no-domains", [CPU_DOMAINS_UNKNOWN] = "domains-unknown",
	[CPU_OFFLINE] = "offline",	 [CPU_ABSENT] = "offline",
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

const struct span *hierarchy_package(const struct hierarchy *hierarchy, uint32_t cpu)
{
	return cpu < hierarchy->packages.len ? hierarchy->packages.at[cpu] : NULL;
}

bool hierarchy_lacks_cpus(const struct hierarchy *hierarchy, const struct cpuset *filter,
			  const struct span *span)
{
	cpuset_for_each(cpu, &hierarchy->never_listed)
		if ((cpuset_empty(filter) || cpuset_has(filter, cpu)) &&
		    (!span || cpuset_has(&span->cpus, cpu)))
			return true;
	for (uint32_t cpu = 0; span && hierarchy->has_cut_cpus && cpu < hierarchy->cpus.len; cpu++)
		if (hierarchy->cpus.at[cpu].state == CPU_DOMAINS_UNKNOWN &&
		    cpuset_has(&span->cpus, cpu) &&
		    (cpuset_empty(filter) || cpuset_has(filter, cpu)))
			return true;
	return !span && hierarchy->may_lack_cpus && cpuset_empty(filter);
}

/* True if some sample has listed the CPU, or said that it exists. */
static bool is_known(const struct hierarchy *hierarchy, uint32_t cpu)
{
	return cpu_is_online(hierarchy_cpu(hierarchy, cpu)) ||
	       hierarchy_cpu(hierarchy, cpu)->state == CPU_OFFLINE;
}

static void find_unlisted(struct hierarchy *hierarchy, const struct hierarchy_input *input)
{
	const struct hierarchy *old = input->old;
	const struct snapshot *snap = input->snap;
	const bool is_excerpt =
		input->kind == INPUT_TEXT &&
		(snap->excerpt || (vec_last(&snap->cpus)->cut && snap->domains.len));

	/*
	 * A recording lists every online CPU, though its masks can lag behind a hotplug.
	 * perf's masks are those of its second snapshot, and say nothing of the first.
	 */
	if (input->kind == INPUT_RECORDING || (input->kind == INPUT_PERF && !old->cpus.len))
		return;
	snapshot_spanned(snap, &hierarchy->unlisted);
	cpuset_remove(&hierarchy->unlisted, &hierarchy->listed);

	cpuset_copy(&hierarchy->never_listed, &old->never_listed);
	cpuset_for_each(cpu, &hierarchy->unlisted)
		if (!is_known(old, cpu))
			cpuset_add(&hierarchy->never_listed, cpu);
	cpuset_remove(&hierarchy->never_listed, &hierarchy->listed);

	/* An excerpt's masks need not cover every CPU that it leaves out. */
	for (uint32_t cpu = 0; is_excerpt && cpu < old->cpus.len; cpu++)
		if (cpu_is_online(hierarchy_cpu(old, cpu)) && !cpuset_has(&hierarchy->listed, cpu))
			cpuset_add(&hierarchy->unlisted, cpu);
	hierarchy->may_lack_cpus = old->may_lack_cpus || (is_excerpt && !snap->domains.len);
}

/* sysfs has no topology for an offline CPU, so such a CPU keeps the package that it had. */
static void find_packages(struct hierarchy *hierarchy, const struct hierarchy_input *input)
{
	for (uint32_t cpu = 0; cpu < MAX(input->topology->cpus.len, input->old->packages.len);
	     cpu++) {
		const struct span *package = topology_shared(input->topology, cpu, SHARE_PACKAGE);

		*vec_add(&hierarchy->packages) =
			package ? package : hierarchy_package(input->old, cpu);
	}
}

static const char *why_no_domains(const struct snapshot *snap, const struct topology *topology,
				  const struct snapshot_cpu *cpu)
{
	static const char *const reasons[NR_CPU_LISTS] = {
		[LIST_ISOLCPUS] = "isolcpus",
		[LIST_ISOLATED] = "isolated cpuset partition",
		[LIST_PARTITION] = "alone in its cpuset partition",
	};

	if (cpu->cut || cpuset_empty(&topology->lists[LIST_PRESENT]))
		return NULL;
	for (enum cpu_list list = LIST_ISOLCPUS; list <= LIST_PARTITION; list++)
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

static bool is_start_of_old_domains(const struct snapshot *snap, const struct snapshot_cpu *cpu,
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

	cpu->nr_domains = cpu->nr_listed = listed->nr_domains;
	cpu->cut = cpu->lost_lines = listed->cut;
	cpu->state = cpu->nr_domains ? CPU_BALANCED
		     : cpu->cut	     ? CPU_DOMAINS_UNKNOWN
				     : CPU_NO_DOMAINS;
	cpu->reason = cpu->nr_domains ? NULL : why_no_domains(snap, topology, listed);
	for (uint32_t i = 0; i < cpu->nr_domains; i++)
		*vec_add(&hierarchy->domains) =
			(struct cpu_domain){ snapshot_domain(snap, listed, i)->span, NO_LEVEL };
}

void hierarchy_build(struct hierarchy *hierarchy, const struct hierarchy_input *input)
{
	const struct cpuset *present = &input->topology->lists[LIST_PRESENT];
	const struct cpuset *unlisted = &hierarchy->unlisted;
	const struct hierarchy *old = input->old;
	const struct snapshot *snap = input->snap;
	const uint32_t highest = vec_last(&snap->cpus)->cpu;

	vec_reserve(&hierarchy->cpus, highest + 1);
	vec_reserve(&hierarchy->domains, snap->domains.len);
	snapshot_listed(snap, &hierarchy->listed);
	find_unlisted(hierarchy, input);
	find_packages(hierarchy, input);
	vec_for_each(cpu, &snap->cpus) {
		hierarchy->has_cut_cpus |= cpu->cut;
		if (cpu->cut && is_start_of_old_domains(snap, cpu, old))
			keep_cpu(hierarchy, old, cpu->cpu);
		else
			add_listed(hierarchy, snap, input->topology, cpu);
	}
	for (uint32_t cpu = 0; cpu < MAX(MAX(old->cpus.len, highest), present->len * 64); cpu++) {
		const bool was_seen = is_known(old, cpu);

		if (hierarchy_cpu(hierarchy, cpu)->state != CPU_UNKNOWN)
			continue;
		if (was_seen && cpuset_has(unlisted, cpu))
			keep_cpu(hierarchy, old, cpu);
		else if (was_seen || cpuset_has(present, cpu))
			add_cpu(hierarchy, cpu)->state = CPU_OFFLINE;
		else if (cpuset_empty(present) && cpuset_empty(unlisted) && cpu < highest)
			add_cpu(hierarchy, cpu)->state = CPU_ABSENT;
	}
}

/*
 * Gives the index of the first of `other`'s domains that `cpu` must have too, above its own. That
 * is nr_domains if there is none.
 */
static uint32_t first_shared(const struct hierarchy *hierarchy, const struct levels *levels,
			     uint32_t cpu, uint32_t other)
{
	const struct cpu_domain *top =
		hierarchy_domain(hierarchy, cpu, hierarchy->cpus.at[cpu].nr_domains - 1);
	const uint32_t count = hierarchy->cpus.at[other].nr_domains;

	for (uint32_t i = 0; i < count; i++) {
		const struct cpu_domain *domain = hierarchy_domain(hierarchy, other, i);

		if (domain->span == top->span)
			return i + 1;
		if (!cpuset_subset(&top->span->cpus, &domain->span->cpus) ||
		    levels_position(levels, domain->level) <= levels_position(levels, top->level))
			continue;
		/*
		 * The CPUs of a NUMA domain can have different spans at its level, except at the
		 * top.
		 */
		return substr_starts(substr_of(levels->at[domain->level].name), "NUMA") ? count - 1
											: i;
	}
	return count;
}

static void complete_cpu(struct hierarchy *hierarchy, const struct levels *levels, uint32_t cpu)
{
	struct hierarchy_cpu *mine = &hierarchy->cpus.at[cpu];
	const struct span *top = hierarchy_partition(hierarchy, cpu);
	const uint32_t first_domain = (uint32_t)hierarchy->domains.len;
	uint32_t best = NO_CPU, most = 0;

	for (uint32_t other = 0; other < hierarchy->cpus.len; other++) {
		const uint32_t count = hierarchy->cpus.at[other].nr_domains;
		const uint32_t gained =
			other == cpu ? 0 : count - first_shared(hierarchy, levels, cpu, other);

		if (gained > most && mine->nr_domains + gained <= MAX_DOMAINS) {
			best = other;
			most = gained;
		}
		if (hierarchy_partition(hierarchy, other) == top && !hierarchy->cpus.at[other].cut)
			mine->cut = false;
	}
	if (!most)
		return;
	for (uint32_t i = 0; i < mine->nr_domains + most; i++) {
		const struct cpu_domain domain =
			i < mine->nr_domains
				? *hierarchy_domain(hierarchy, cpu, i)
				: *hierarchy_domain(hierarchy, best,
						    hierarchy->cpus.at[best].nr_domains - most + i -
							    mine->nr_domains);

		*vec_add(&hierarchy->domains) = domain;
	}
	mine->first_domain = first_domain;
	mine->nr_domains += most;
	mine->cut = hierarchy->cpus.at[best].cut;
}

void hierarchy_complete(struct hierarchy *hierarchy, const struct levels *levels)
{
	for (uint32_t cpu = 0; hierarchy->has_cut_cpus && cpu < hierarchy->cpus.len; cpu++)
		if (hierarchy->cpus.at[cpu].cut && hierarchy->cpus.at[cpu].nr_domains)
			complete_cpu(hierarchy, levels, cpu);
}

void hierarchy_free(struct hierarchy *hierarchy)
{
	vec_free(&hierarchy->cpus);
	vec_free(&hierarchy->domains);
	vec_free(&hierarchy->packages);
	cpuset_free(&hierarchy->listed);
	cpuset_free(&hierarchy->unlisted);
	cpuset_free(&hierarchy->never_listed);
}
