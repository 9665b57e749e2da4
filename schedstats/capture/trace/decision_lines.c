#include "schedstats/capture/trace/decision_lines.h"

#include "parse/sources/decisions.h"
#include "schedstats/capture/cpu_units.h"

struct last_cpu_decisions {
	uint64_t counts[NR_CPU_DECISIONS], domains[BALANCE_LEVELS][NR_DOMAIN_DECISIONS];
};

static void put_counts(uint32_t number, const struct cpu_decisions *now,
		       struct last_cpu_decisions *last, struct buf *out)
{
	uint64_t own[NR_CPU_DECISIONS], of_domain[NR_DOMAIN_DECISIONS];

	for (size_t i = 0; i < NR_CPU_DECISIONS; i++)
		own[i] = GAIN(last->counts[i], now->counts[i]);
	decisions_put_counts(out, number, 0, own);
	for (size_t level = 0; level < BALANCE_LEVELS; level++) {
		const struct domain_decisions *domain = &now->domains[level];

		if (!domain->weight)
			continue;
		for (size_t i = 0; i < NR_DOMAIN_DECISIONS; i++)
			of_domain[i] = GAIN(last->domains[level][i], domain->counts[i]);
		decisions_put_counts(out, number, (uint32_t)domain->weight, of_domain);
	}
}

/* A program changes a slot's key only while its count is 0, so the key is read first. */
static struct refused_process take_refused(const struct tracer *tracer, struct refused *slot)
{
	struct refused_process refused = {
		.pid = slot->pid,
		.cpu = slot->cpu,
		.weight = (uint16_t)tracer->decisions[slot->cpu].domains[slot->level].weight,
		.reason = slot->reason,
	};

	copy_comm(refused.name, slot->comm);
	refused.count = __atomic_exchange_n(&slot->count, 0, __ATOMIC_ACQ_REL);
	return refused;
}

uint64_t put_decisions(struct last_decisions *last, struct tracer *tracer, struct buf *out)
{
	uint64_t lines = 0, unnamed = 0;

	vec_extend(last, tracer->nr_cpus);
	for (uint32_t cpu = 0; cpu < tracer->nr_cpus; cpu++) {
		put_counts(cpu, &tracer->decisions[cpu], &last->at[cpu], out);
		array_for_each(slot, tracer->decisions[cpu].refused) {
			struct refused_process refused;

			if (!__atomic_load_n(&slot->count, __ATOMIC_ACQUIRE))
				continue;
			refused = take_refused(tracer, slot);
			if (++lines < MAX_MEMBERS)
				refused_process_put(out, &refused);
			else
				unnamed += refused.count;
		}
	}
	return unnamed;
}

void put_tunables_now(const struct sysroot *root, struct buf *out)
{
	AUTO_BUF struct buf text = { 0 };

	array_for_each(name, tunable_names)
		if (sysroot_read(root, &text, SCHED_DEBUG_DIR "/%s", *name))
			buf_printf(out, "tunable %s %s\n", *name, buf_str(&text));
}

/* Without the files of the caches, the scheduler takes a package to share one. */
void share_caches(struct tracer *tracer, const struct sysroot *root, const struct cpuset *online)
{
	AUTO_CPUSET struct cpuset covered = { 0 }, unit = { 0 };

	cpuset_for_each(first, online) {
		if (cpuset_has(&covered, first) ||
		    !(cpu_unit_read(root, first, SHARE_CACHE, &unit) ||
		      cpu_unit_read(root, first, SHARE_PACKAGE, &unit)))
			continue;
		cpuset_for_each(cpu, &unit)
			if (cpu < tracer->nr_cpus)
				tracer->decisions[cpu].cache = first;
		cpuset_or(&covered, &unit);
	}
}

void note_missing_probes(const struct tracer *tracer, struct notes *notes)
{
	static const struct {
		uint32_t probe, needs;
		const char *function, *absent;
	} probes[] = {
		{ PROBE_OUTCOMES, 0, "sched_balance_rq",
		  "refusals are absent, and outcomes are from the counters" },
		{ PROBE_REFUSALS, PROBE_OUTCOMES, "can_migrate_task",
		  "refusals are absent, and failed attempts are not divided" },
		{ PROBE_LLC, PROBE_REFUSALS, "can_migrate_llc",
		  "refusals for LLC preference count as other" },
		{ PROBE_PLACEMENTS, 0, "select_task_rq_fair",
		  "the placement of wake-ups is absent" },
	};
	const uint32_t missing = tracer->wanted_probes & ~tracer->probes;

	array_for_each(probe, probes)
		if (missing & probe->probe && !(missing & probe->needs))
			notes_add(notes, "probe-missing", NULL,
				  "There is no probe on %s(), so %s: %s.", probe->function,
				  probe->absent, tracer->why_not.text);
	if (!(tracer->wanted_probes & PROBE_OUTCOMES))
		notes_add(notes, "probe-missing", NULL,
			  "Outcomes and refusals are absent: their probes rest on the counters of "
			  "/proc/schedstat.");
}
