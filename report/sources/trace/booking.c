#include "report/sources/trace/booking.h"

uint64_t *counters_of(struct trace_booking *b, uint32_t group, uint32_t cpu, enum loss loss)
{
	struct ledger *ledger = &b->account->ledger;
	const uint64_t key = (uint64_t)group * MAX_CPUS + cpu;

	if (!map_get(&b->booked, key)) {
		const uint64_t *counters =
			b->lost[loss] ? ledger_book_bound(ledger, group, cpu, b->interval->elapsed)
				      : ledger_book_exact(ledger, group, cpu);

		map_put(&b->booked, key, (size_t)(counters - ledger->cells.at));
	}
	return &ledger->cells.at[map_get(&b->booked, key)];
}

uint64_t *level_counters_of(struct trace_booking *b, uint32_t group, uint32_t cpu, uint32_t level,
			    enum loss loss)
{
	return counters_of(b, ledger_level_group(&b->account->ledger, group, level), cpu, loss);
}

uint32_t find_level(const struct trace_booking *b, uint32_t cpu, uint32_t other, uint32_t weight)
{
	const struct hierarchy *const hierarchies[] = { b->interval->new_hierarchy,
							b->interval->old_hierarchy };

	array_for_each(hierarchy, hierarchies) {
		for (uint32_t i = 0; i < hierarchy_cpu(*hierarchy, cpu)->nr_domains; i++) {
			const struct cpu_domain *domain = hierarchy_domain(*hierarchy, cpu, i);

			if (other == NO_CPU ? domain->span->count == weight
					    : cpuset_has(&domain->span->cpus, other))
				return domain->level;
		}
	}
	return NO_LEVEL;
}
