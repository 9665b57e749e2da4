#include "report/sources/threads/wait_corrections.h"

#include "parse/sources/schedstat.h"
#include "report/sources/threads/open_wait.h"

struct deferred {
	uint32_t cpu;
	struct wait_correction correction;
};

struct corrections {
	struct cpuset cpus;
	VEC(struct wait_correction) by_cpu;
	VEC(struct deferred) deferred; /* to the next interval */
};

static void free_corrections(void *data)
{
	struct corrections *corrections = data;

	cpuset_free(&corrections->cpus);
	vec_free(&corrections->by_cpu);
	vec_free(&corrections->deferred);
}

static const struct attachment_type in_account =
	ATTACHMENT_TYPE(struct corrections, NULL, free_corrections);

static uint64_t run_delay_gain(const struct interval *interval, const struct cpu_pair *pair)
{
	if (!pair->before || !pair->after)
		return 0;
	return minus_or_zero(snapshot_cpu_values(interval->new, pair->after)[CPU_RUN_DELAY],
			     snapshot_cpu_values(interval->old, pair->before)[CPU_RUN_DELAY]);
}

uint32_t cpu_that_gained(const struct interval *interval, uint64_t delay_ns,
			 const struct cpuset *allowed, uint32_t likely)
{
	const uint64_t least_ns = MAX(minus_or_zero(delay_ns, WAIT_TOLERANCE_NS), 1);
	uint64_t most_ns = least_ns;
	uint32_t best = likely;

	vec_for_each(pair, &interval->pairs) {
		const uint64_t gain_ns = run_delay_gain(interval, pair);

		if (pair->cpu == likely && gain_ns >= least_ns)
			return likely;
		if (gain_ns >= most_ns && cpuset_has(allowed, pair->cpu)) {
			best = pair->cpu;
			most_ns = gain_ns;
		}
	}
	return best;
}

const struct cpuset *wait_corrections_begin(struct account *account)
{
	struct corrections *corrections = attachments_get(&account->sources, &in_account);

	cpuset_clear(&corrections->cpus);
	corrections->by_cpu.len = 0;
	vec_for_each(deferred, &corrections->deferred)
		*wait_correction_edit(account, deferred->cpu) = deferred->correction;
	corrections->deferred.len = 0;
	return &corrections->cpus;
}

struct wait_correction *wait_correction_edit(struct account *account, uint32_t cpu)
{
	struct corrections *corrections = attachments_get(&account->sources, &in_account);

	cpuset_add(&corrections->cpus, cpu);
	return &vec_extend(&corrections->by_cpu, cpu + 1)[cpu];
}

bool wait_correction_exists(const struct account *account, uint32_t cpu)
{
	const struct corrections *corrections = attachments_peek(&account->sources, &in_account);

	return cpuset_has(&corrections->cpus, cpu);
}

/*
 * The threads can have booked more than their CPU gained. Either they also waited on other CPUs,
 * which count that already, or a wait ended after the CPU was read and before its thread was. So
 * the surplus is taken from what we would add here, and then from the CPU's next interval.
 */
struct corrected_delay wait_correction_apply(struct account *account, uint32_t cpu,
					     uint64_t gain_ns)
{
	struct corrections *corrections = attachments_get(&account->sources, &in_account);
	const struct wait_correction *c = &corrections->by_cpu.at[cpu];
	const uint64_t rest_ns = c->drops_rest ? 0 : minus_or_zero(gain_ns, c->booked_ns);
	const uint64_t surplus_ns = minus_or_zero(c->booked_ns, gain_ns);
	const uint64_t beyond_interval_ns = minus_or_zero(surplus_ns, c->waited_ns);

	if (beyond_interval_ns > WAIT_TOLERANCE_NS && !c->is_deferred) {
		const struct wait_correction next = {
			.booked_ns = surplus_ns,
			/* What is taken away here comes back for the whole run. */
			.earlier_ns = MIN(surplus_ns, c->waited_ns + c->earlier_ns),
			.is_deferred = true,
		};

		*vec_add(&corrections->deferred) = (struct deferred){ cpu, next };
	}
	return (struct corrected_delay){ rest_ns + minus_or_zero(c->waited_ns, surplus_ns),
					 minus_or_zero(c->earlier_ns, beyond_interval_ns) };
}
