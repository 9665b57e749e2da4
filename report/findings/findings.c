#include "report/findings/rule_input.h"

/* In less time than this, one late booking looks like a pattern. */
#define SHORTEST_SECONDS 0.2

const struct rule rules[NR_RULES] = {
	{ "waiting-beside-idle", "Tasks wait on some CPUs while others idle.",
	  "A CPU has 0.5 tasks waiting on average, while another in its partition is at most 20% "
	  "busy, has under 0.1 waiting, and is 50 points less busy, so the two must have "
	  "overlapped in time. With /proc/stat, it is enough that the CPU has 1 task waiting and "
	  "is 15% busy, if that is four times the other. Affinity is given as the cause if the "
	  "threads that waited may not "
	  "use the idle CPUs, or if those CPUs saw an imbalance and neither moved tasks nor failed "
	  "to.",
	  "The pinning may be meant. Core scheduling forces siblings idle. A quota can look the "
	  "same if the throttled tasks share a busy CPU.",
	  false, check_waiting_beside_idle },
	{ "saturated", "There is more work than CPUs.",
	  "Every CPU of a partition is at least 90% busy, with 0.5 tasks waiting for each on "
	  "average.",
	  "The waiting tasks may be background work at a low priority. In a virtual machine, time "
	  "stolen by the host counts as busy.",
	  false, check_saturated },
	{ "throttled", "A cgroup quota holds tasks back.",
	  "A CPU at most 70% busy has 0.3 tasks waiting on average. It goes idle at least 3 times "
	  "a second, after a quarter of its slices or more, with 10 ms of waiting for each time; "
	  "and the balancer sees less than a task of imbalance for each. It needs "
	  "kernel.sched_schedstats=1.",
	  "Brief bursts of wake-ups, forced idle under core scheduling, and kernels from 6.12 that "
	  "book the sleep of a migrated task as waiting. cpu.stat settles it. A quota shared by "
	  "more tasks than CPUs is missed, as their queues look like contention.",
	  false, check_throttled },
	{ "futile-newidle", "CPUs search for work on going idle, and find none.",
	  "A CPU makes 100 newidle attempts a second, over all its levels, and pulls a task in "
	  "under 1% of them; 200 attempts in all. It is ranked at 0.2 us for each CPU scanned.",
	  "The kernel does not record what the searches cost, and small spans are cheap.", true,
	  check_futile_newidle },
	{ "failed-pulls", "Idle CPUs find work and cannot take it.",
	  "At one level, 80% of the idle and newidle attempts that chose a source queue moved "
	  "nothing, 50 or more in all, while 0.25 tasks waited on average. It is ranked at one "
	  "mean wait for each failure.",
	  "The kernel gives no reason for a failure. The source's only task may have been running, "
	  "and cache-aware scheduling counts its own refusals as failures.",
	  true, check_failed_pulls },
	{ "cross-cache-pulls", "The balancer keeps moving tasks between caches.",
	  "More than 25% of all pulled tasks came from beyond the last-level cache (above MC), 100 "
	  "or more in all, to CPUs that each pull 2 such a second. It is ranked at 100 us a move.",
	  "A workload that starts many short tasks has to be spread. With small caches or nodes, "
	  "many moves must cross them.",
	  true, check_cross_cache_pulls },
	{ "cross-cache-wakeups", "Tasks wake others in a far cache.",
	  "A CPU wakes tasks beyond its last-level cache (above MC) 100 times a second, in more "
	  "than 30% of its wake-ups; 200 in all. It is ranked at 5 us a wake-up.",
	  "The placement may be meant, as when one node takes the interrupts. Work that fills the "
	  "machine must cross caches.",
	  false, check_cross_cache_wakeups },
	{ "overloaded-isolated", "Tasks queue on a CPU that is never balanced.",
	  "A CPU with no domains, on a machine with others, has 0.5 tasks waiting on average.",
	  "Several threads may share an isolated CPU by design.", false,
	  check_overloaded_isolated },
	{ "misfit", "Tasks are too big for the CPUs that they land on.",
	  "The balancer makes 2 attempts a second to move a misfit task, 20 or more in all. Only "
	  "version 17 counts them. It is ranked at 4 ms an attempt.",
	  "It counts attempts, not tasks. Some are normal on big.LITTLE as tasks ramp up.", true,
	  check_misfit },
	{ "yield-storm", "Tasks spin on sched_yield().",
	  "A CPU has 500 yields a second, and they are more than half of its entries to the "
	  "scheduler.",
	  "Some runtimes poll this way by design, and KVM's directed yields count too.", false,
	  check_yield_storm },
};

static int most_at_stake_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return a->stake_ns != b->stake_ns ? COMPARE(b->stake_ns, a->stake_ns)
					  : COMPARE(a->rule, b->rule);
}

void findings_rank(struct findings *findings)
{
	vec_sort(findings, most_at_stake_first);
}

void findings_gather(struct findings *findings, const struct view *view)
{
	struct rule_input input;

	if (view->account->since_boot)
		return;
	rule_input_open(&input, view);
	array_for_each(rule, rules) {
		struct finding finding = { rule, .start = moment_of(view->window.from),
					   .end = moment_of(view->window.to) };

		if (input.seconds >= SHORTEST_SECONDS && (input.fair || !rule->about_balancer) &&
		    rule->check(&input, &finding))
			*vec_add(findings) = finding;
		else
			finding_free(&finding);
	}
	rule_input_close(&input);
	findings_rank(findings);
}

void finding_copy(struct finding *copy, const struct finding *finding)
{
	*copy = *finding;
	copy->cpus = (struct cpuset){ 0 };
	copy->evidence = copy->cause = (struct buf){ 0 };
	cpuset_copy(&copy->cpus, &finding->cpus);
	buf_add(&copy->evidence, finding->evidence.at, finding->evidence.len);
	buf_add(&copy->cause, finding->cause.at, finding->cause.len);
}

void finding_free(struct finding *finding)
{
	cpuset_free(&finding->cpus);
	buf_free(&finding->evidence);
	buf_free(&finding->cause);
	*finding = (struct finding){ 0 };
}

void findings_free(struct findings *findings)
{
	vec_for_each(finding, findings)
		finding_free(finding);
	vec_free(findings);
}
