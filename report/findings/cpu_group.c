#include "report/findings/cpu_group.h"

static struct cpu_group pick(const struct rule_input *input, const struct cpuset *among,
			     cpu_test *test)
{
	struct cpu_group group = { 0 };

	vec_for_each(cpu, &input->cpus) {
		if ((among && !cpuset_has(among, cpu->cpu)) || (test && !test(input, cpu)))
			continue;
		cpuset_add(&group.set, cpu->cpu);
		vec_reserve(&group.cpus, input->cpus.len)[group.cpus.len++] = cpu->cpu;
		group.busy += cpu->busy;
	}
	group.scope = scope_narrow(&input->total, group.cpus.at, (uint32_t)group.cpus.len);
	return group;
}

struct cpu_group cpu_group_of(const struct rule_input *input, const struct cpuset *cpus)
{
	return pick(input, cpus, NULL);
}

struct cpu_group cpu_group_where(const struct rule_input *input, cpu_test *test)
{
	return pick(input, NULL, test);
}

struct cpu_group cpu_group_beside(const struct rule_input *input, const struct cpu_group *other,
				  cpu_test *test)
{
	AUTO_CPUSET struct cpuset partitions = { 0 };

	vec_for_each(cpu, &input->cpus)
		if (cpu->partition && cpuset_has(&other->set, cpu->cpu) &&
		    !cpuset_has(&partitions, cpu->cpu))
			cpuset_or(&partitions, &cpu->partition->cpus);
	return pick(input, &partitions, test);
}

void cpu_group_free(struct cpu_group *group)
{
	cpuset_free(&group->set);
	vec_free(&group->cpus);
}
