#include <math.h>

#include "lib/human.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/findings/rules/costly_balancing.h"

#define ATTEMPTS_A_SECOND 100
#define MOST_SUCCESS 0.01
#define FEWEST_ATTEMPTS 200
/* sched_balance_newidle() searches only while some queue of the partition is overloaded. */
#define LEAST_WAITING 0.5
/*
 * A rough cost of update_sd_lb_stats(). It only ranks the finding, and is never shown as measured.
 */
#define SCAN_NS_A_CPU 200.0

static void explain(struct buf *out)
{
	buf_printf(out,
		   "A CPU makes %d newidle attempts a second, over all its levels, and pulls a "
		   "task in under %g%% of them; %d attempts in all. A CPU of its partition has %g "
		   "tasks waiting on average. It is ranked at %g us for each "
		   "CPU scanned, or with a trace at the time that they took.",
		   ATTEMPTS_A_SECOND, 100 * MOST_SUCCESS, FEWEST_ATTEMPTS, LEAST_WAITING,
		   SCAN_NS_A_CPU / 1000);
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

/* Gives the CPUs that have a queue, and adds those of their partitions to `searching`. */
static void find_queues(const struct rule_input *input, struct cpu_group *queued,
			struct cpuset *searching)
{
	vec_for_each(cpu, &input->cpus) {
		if (!cpu->partition || !(cpu->all_waiting >= LEAST_WAITING))
			continue;
		cpu_group_add(queued, cpu);
		if (!cpuset_has(searching, cpu->cpu))
			cpuset_or(searching, &cpu->partition->cpus);
	}
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	AUTO_GROUP struct cpu_group futile = { 0 }, queued = { 0 };
	AUTO_CPUSET struct cpuset searching = { 0 };
	double attempts = 0, pulled = 0, scanned = 0, took_ns;
	struct scope scope;

	find_queues(input, &queued, &searching);
	vec_for_each(cpu, &input->cpus) {
		const double count = cpuset_has(&searching, cpu->cpu)
					     ? lb_count(&cpu->scope, WHEN_NEWIDLE, LB_COUNT)
					     : 0;

		if (count >= ATTEMPTS_A_SECOND * input->seconds &&
		    lb_count(&cpu->scope, WHEN_NEWIDLE, LB_GAINED) < MOST_SUCCESS * count &&
		    !cpu_balances_at_cost(input, cpu)) {
			cpu_group_add(&futile, cpu);
			attempts += count;
			pulled += lb_count(&cpu->scope, WHEN_NEWIDLE, LB_GAINED);
			scanned += cpus_scanned(cpu);
		}
	}
	if (attempts < FEWEST_ATTEMPTS)
		return false;
	scope = cpu_group_scope(&futile, input);
	took_ns = balance_ns(&scope, WHEN_NEWIDLE);
	finding_begin(finding, &futile, isnan(took_ns) ? scanned * SCAN_NS_A_CPU : took_ns);
	buf_printf(&finding->evidence, " searched for work %s times on going idle, and pulled %s.",
		   human_whole(attempts).text, human_whole(pulled).text);
	if (!isnan(took_ns))
		buf_printf(&finding->evidence, " That took %s.", human_time(took_ns).text);
	list_runners(input, &futile, &finding->victims);
	list_runners(input, &queued, &finding->culprits);
	finding_conclude(finding, BASIS_INFERRED,
			 "Unpin those tasks, or boot with a lower relax_domain_level=.",
			 "tasks that cannot move overload ");
	cpuset_put_phrase(&finding->cause, &queued.set);
	buf_puts(&finding->cause, ", so each short sleep pays for a search.");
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
