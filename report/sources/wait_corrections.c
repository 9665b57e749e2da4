#include "report/sources/wait_corrections.h"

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
