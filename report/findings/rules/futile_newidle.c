#include "lib/human.h"
#include "report/findings/cpu_group.h"
#include "report/findings/rule.h"

#define ATTEMPTS_A_SECOND 100
#define MOST_SUCCESS 0.01
#define FEWEST_ATTEMPTS 200
/*
 * A rough cost of update_sd_lb_stats(). It only ranks the finding, and is never shown as measured.
 */
#define SCAN_NS_A_CPU 200.0

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU makes %d newidle attempts a second, over all its levels, and pulls a "
		   "task in under %g%% of them; %d attempts in all. It is ranked at %g us for each "
		   "CPU scanned.",
		   ATTEMPTS_A_SECOND, 100 * MOST_SUCCESS, FEWEST_ATTEMPTS, SCAN_NS_A_CPU / 1000);
}

static double cpus_scanned(const struct cpu_activity *cpu)
{
	const struct hierarchy *hierarchy = &cpu->scope.account->hierarchy;
	double scanned = 0;

	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu->cpu)->nr_domains; i++) {
		const struct cpu_domain *domain = hierarchy_domain(hierarchy, cpu->cpu, i);
		const struct scope level = scope_at_level(&cpu->scope, domain->level);

		scanned += lb_count(&level, WHEN_NEWIDLE, LB_COUNT) * domain->span->count;
	}
	return scanned;
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group futile = { 0 };
	double attempts = 0, pulled = 0, scanned = 0;

	vec_for_each(cpu, &input->cpus) {
		const double count = lb_count(&cpu->scope, WHEN_NEWIDLE, LB_COUNT);

		if (count >= ATTEMPTS_A_SECOND * input->seconds &&
		    lb_count(&cpu->scope, WHEN_NEWIDLE, LB_GAINED) < MOST_SUCCESS * count) {
			cpu_group_add(&futile, cpu);
			attempts += count;
			pulled += lb_count(&cpu->scope, WHEN_NEWIDLE, LB_GAINED);
			scanned += cpus_scanned(cpu);
		}
	}
	if (attempts < FEWEST_ATTEMPTS)
		return false;
	finding_begin(finding, &futile, scanned * SCAN_NS_A_CPU);
	buf_printf(&finding->evidence, " searched for work %s times on going idle, and pulled %s.",
		   human_whole(attempts).text, human_whole(pulled).text);
	buf_puts(&finding->cause, "Some queue is overloaded with tasks that cannot move, so each "
				  "short sleep pays for a search.");
	finding->advice = "Unpin those tasks, or boot with a lower relax_domain_level=.";
	return true;
}

const struct rule futile_newidle_rule = {
	.code = "futile-newidle",
	.summary = "CPUs search for work on going idle, and find none.",
	.explain = explain,
	.false_alarms =
		"The kernel does not record what the searches cost, and small spans are cheap.",
	.needs_fair_balancer = true,
	.check = check,
};
