#include "report/findings/cpu_group.h"

#include "lib/human.h"

void cpu_group_add(struct cpu_group *group, const struct cpu_activity *cpu)
{
	cpuset_add(&group->set, cpu->cpu);
	*vec_add(&group->cpus) = cpu->cpu;
	group->wait_ns += cpu->wait_ns;
	group->waiting += cpu->waiting;
	group->busy += cpu->busy;
}

void cpu_group_free(struct cpu_group *group)
{
	cpuset_free(&group->set);
	vec_free(&group->cpus);
	*group = (struct cpu_group){ 0 };
}

struct scope cpu_group_scope(const struct cpu_group *group, const struct rule_input *input)
{
	return scope_narrow(&input->total, group->cpus.at, (uint32_t)group->cpus.len);
}

double cpu_group_busy_pct(const struct cpu_group *group)
{
	return 100 * group->busy / (double)group->cpus.len;
}

void finding_begin(struct finding *finding, const struct cpu_group *group, double stake_ns)
{
	cpuset_copy(&finding->cpus, &group->set);
	finding->stake_ns = stake_ns;
	finding->explained_ns = 0;
	finding->evidence.len = finding->cause.len = finding->victims.len = finding->culprits.len =
		0;
	cpuset_put_phrase(&finding->evidence, &group->set);
}

void put_tail(struct buf *out, const char *lead, const struct rule_input *input,
	      const struct histogram *waits)
{
	if (waits->len && !trace_losses(input->view->account, &input->view->window, LOST_WAITS))
		buf_printf(out, "%sp99 %s, longest %s", lead,
			   human_time((double)histogram_quantile(waits, 0.99)).text,
			   human_time((double)histogram_quantile(waits, 1)).text);
}

void finding_put_waiting(struct finding *finding, const struct rule_input *input,
			 const struct cpu_group *group)
{
	const struct scope scope = cpu_group_scope(group, input);
	AUTO_HISTOGRAM struct histogram histogram = { 0 };

	finding->explained_ns = group->wait_ns;
	buf_printf(&finding->evidence, " kept tasks waiting for %s",
		   human_time(group->wait_ns).text);
	if (!input->view->account->timed)
		return;
	buf_printf(&finding->evidence, " (%.1f at a time", group->waiting);
	scope_add_histogram(&histogram, &scope);
	put_tail(&finding->evidence, "; ", input, &histogram);
	buf_putc(&finding->evidence, ')');
}

bool check_each_partition(const struct rule_input *input, double least_waiting,
			  struct finding *finding,
			  void (*check)(const struct rule_input *input,
					const struct span *partition, struct finding *finding))
{
	AUTO_MAP struct map checked = { 0 };

	vec_for_each(cpu, &input->cpus) {
		const uint64_t key = cpu->partition ? cpu->partition->id : UINT64_MAX;

		if ((cpu->waiting >= least_waiting || !least_waiting) && !map_get(&checked, key)) {
			map_put(&checked, key, 1);
			check(input, cpu->partition, finding);
		}
	}
	return finding->stake_ns > 0;
}
