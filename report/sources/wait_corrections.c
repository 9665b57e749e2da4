#include "report/sources/wait_corrections.h"

#include "parse/sources/schedstat.h"
#include "report/sources/open_wait.h"

struct corrections {
	struct cpuset cpus;
	VEC(struct wait_correction) by_cpu;
};

static void free_corrections(void *data)
{
	struct corrections *corrections = data;

	cpuset_free(&corrections->cpus);
	vec_free(&corrections->by_cpu);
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

void wait_corrections_clear(struct account *account)
{
	struct corrections *corrections = attachments_get(&account->sources, &in_account);

	cpuset_clear(&corrections->cpus);
	corrections->by_cpu.len = 0;
}

struct wait_correction *wait_correction_edit(struct account *account, uint32_t cpu)
{
	struct corrections *corrections = attachments_get(&account->sources, &in_account);

	cpuset_add(&corrections->cpus, cpu);
	return &vec_extend(&corrections->by_cpu, cpu + 1)[cpu];
}

const struct wait_correction *wait_correction_of(const struct account *account, uint32_t cpu)
{
	const struct corrections *corrections = attachments_peek(&account->sources, &in_account);

	return cpuset_has(&corrections->cpus, cpu) ? &corrections->by_cpu.at[cpu] : NULL;
}
