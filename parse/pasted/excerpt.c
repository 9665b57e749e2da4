#include "parse/pasted/excerpt.h"

/* ttwu_stat() counts every wake-up as local only where there is no other CPU. */
static bool is_uniprocessor(const struct snapshot *snap)
{
	const uint64_t *values = snapshot_cpu_values(snap, snap->cpus.at);

	return snap->cpus.len == 1 && !snap->cpus.at[0].cpu && values[CPU_SCHED_COUNT] &&
	       values[CPU_TTWU_COUNT] == values[CPU_TTWU_LOCAL];
}

/* True if a CPU whose lines are whole has the same outermost span. */
static bool others_end_alike(const struct snapshot *snap, const struct span *top,
			     const struct cpuset *before_gap)
{
	vec_for_each(other, &snap->cpus)
		if (top && snapshot_partition(snap, other) == top && !other->cut &&
		    !cpuset_has(before_gap, other->cpu))
			return true;
	return false;
}

static bool in_wider_span(const struct snapshot *snap, const struct snapshot_cpu *cpu)
{
	const struct span *top = snapshot_partition(snap, cpu);

	vec_for_each(other, &snap->cpus) {
		const struct span *wider = snapshot_partition(snap, other);

		if (wider && wider->count > (top ? top->count : 0) &&
		    cpuset_has(&wider->cpus, cpu->cpu))
			return true;
	}
	return false;
}

bool excerpt_mark_cut_cpus(struct snapshot *snap, const struct cpuset *before_gap)
{
	const bool all_filtered = !snap->domains.len && !is_uniprocessor(snap);
	AUTO_CPUSET struct cpuset listed = { 0 };
	bool proven = false;

	snapshot_listed(snap, &listed);
	vec_for_each(cpu, &snap->cpus) {
		const struct span *top = snapshot_partition(snap, cpu);

		cpu->cut |= all_filtered;
		if (!cpuset_has(before_gap, cpu->cpu) || others_end_alike(snap, top, before_gap))
			continue;
		if (in_wider_span(snap, cpu))
			cpu->cut = proven = true;
		/* With CPUs missing, a wider domain may have been lost unseen. */
		cpu->cut |= top && !cpuset_subset(&top->cpus, &listed);
	}
	return proven;
}
