#include "report/tables/core_text.h"

#include "parse/sources/topology.h"

#define LIST_WIDTH 24

void put_common_traits(struct buf *out, const struct scope *scope)
{
	const struct topology *topology = run_topology(scope->account->info);
	const char *kind = scope->nr_cpus ? topology_core_kind(topology, scope->cpus[0]) : NULL;
	bool nohz_full = scope->nr_cpus;

	for (uint32_t i = 0; i < scope->nr_cpus && (kind || nohz_full); i++) {
		kind = kind == topology_core_kind(topology, scope->cpus[i]) ? kind : NULL;
		nohz_full &= cpuset_has(&topology->lists[LIST_NOHZ_FULL], scope->cpus[i]);
	}
	if (kind)
		buf_printf(out, " %s", kind);
	if (nohz_full)
		buf_puts(out, " nohz_full");
}

static void put_kind(struct buf *out, const struct view *view, const char *kind,
		     struct cpuset *done)
{
	const struct topology *topology = run_topology(view->account->info);
	AUTO_CPUSET struct cpuset cpus = { 0 };
	uint32_t least = UINT32_MAX, most = 0;

	vec_for_each(cpu, &view->cpus) {
		if (topology_core_kind(topology, *cpu) != kind)
			continue;
		cpuset_add(&cpus, *cpu);
		least = MIN(least, topology_capacity(topology, *cpu));
		most = MAX(most, topology_capacity(topology, *cpu));
	}
	buf_printf(out, "%s%s ", cpuset_empty(done) ? "" : ", ", kind);
	cpuset_put_short(out, &cpus, LIST_WIDTH);
	if (least && least < most)
		buf_printf(out, " (capacity %u to %u)", least, most);
	else if (least)
		buf_printf(out, " (capacity %u)", least);
	cpuset_or(done, &cpus);
}

void put_core_summary(struct buf *out, const struct view *view)
{
	const struct topology *topology = run_topology(view->account->info);
	AUTO_CPUSET struct cpuset done = { 0 }, nohz_full = { 0 };

	vec_for_each(cpu, &view->cpus) {
		if (topology_core_kind(topology, *cpu) && !cpuset_has(&done, *cpu))
			put_kind(out, view, topology_core_kind(topology, *cpu), &done);
		if (cpuset_has(&topology->lists[LIST_NOHZ_FULL], *cpu))
			cpuset_add(&nohz_full, *cpu);
	}
	if (cpuset_empty(&nohz_full))
		return;
	buf_puts(out, cpuset_empty(&done) ? "nohz_full " : ", nohz_full ");
	cpuset_put_short(out, &nohz_full, LIST_WIDTH);
}
