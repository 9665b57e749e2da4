#include "report/findings/choose_rule.h"

#include "report/findings/rule.h"
#include "report/waiting/contender.h"

static bool had_room(const struct rule_input *input, const struct cpu_activity *other,
		     const struct cpu_activity *cpu)
{
	if (other->waiting >= LEAST_QUEUE_WAITING)
		return false;
	if (!input->busy_measured)
		return other->busy <= IDLE_MOST_BUSY && cpu->busy > LIGHT_MOST_BUSY;
	if (cpu->busy > LIGHT_MOST_BUSY)
		return other->busy <= cpu->busy - BUSY_GAP;
	return cpu->waiting >= 2 * QUEUE_WAITING && cpu->busy >= LIGHT_LEAST_BUSY &&
	       LIGHT_BUSY_FACTOR * other->busy <= cpu->busy;
}

/* Gives true if the CPUs with room are of its partition, and false if they are of others. */
static bool find_room(const struct rule_input *input, const struct cpu_activity *cpu,
		      struct cpuset *idle)
{
	AUTO_CPUSET struct cpuset apart = { 0 }, isolated = { 0 };

	vec_for_each(other, &input->cpus) {
		if (!cpu->partition || !had_room(input, other, cpu))
			continue;
		if (other->partition &&
		    cpuset_intersects(&other->partition->cpus, &cpu->partition->cpus))
			cpuset_add(idle, other->cpu);
		else if ((other->partition || other->isolated) && other->busy <= IDLE_MOST_BUSY)
			cpuset_add(other->isolated ? &isolated : &apart, other->cpu);
	}
	if (!cpuset_empty(idle))
		return true;
	cpuset_copy(idle, &apart);
	/* Most machines that isolate CPUs mean to leave a few idle. */
	if (cpu->partition && 2 * cpuset_count(&isolated) >= cpu->partition->count)
		cpuset_or(idle, &isolated);
	return false;
}

static double partition_busy(const struct rule_input *input, const struct cpu_activity *cpu)
{
	double sum = 0, count = 0;

	vec_for_each(other, &input->cpus) {
		if (cpu->partition && cpuset_has(&cpu->partition->cpus, other->cpu) &&
		    !isnan(other->busy)) {
			sum += other->busy;
			count++;
		}
	}
	return count > 0 ? sum / count : cpu->busy;
}

/* Without schedstats and /proc/stat, nothing shows whether a CPU that has no queue was idle. */
static bool may_have_room(const struct rule_input *input, const struct cpu_activity *cpu)
{
	vec_for_each(other, &input->cpus)
		if (cpu->partition && cpuset_has(&cpu->partition->cpus, other->cpu) &&
		    isnan(other->busy) && other->waiting < LEAST_QUEUE_WAITING)
			return true;
	return false;
}

static const struct rule *judge_queue(const struct rule_input *input,
				      const struct cpu_activity *cpu, struct cpuset *idle)
{
	const bool is_light = isnan(cpu->busy) ? cpu_count(&cpu->scope, CPU_SCHED_GOIDLE) > 0
					       : cpu->busy <= LIGHT_MOST_BUSY;
	double queued_ns;

	if (!(cpu->waiting >= LEAST_QUEUE_WAITING))
		return NULL;
	queued_ns = cpu->wait_ns - cpu_waited_ns(cpu, CAUSE_QUOTA) -
		    cpu_waited_ns(cpu, CAUSE_BUDGET) - cpu_waited_ns(cpu, CAUSE_REAL_TIME);
	if (queued_ns < QUEUE_LEAST_SHARE * cpu->wait_ns || cpu_waits_for_interrupts(cpu))
		return NULL;
	if (queued_ns < QUEUE_WAITING * rule_input_ns(input))
		return is_light && cpu_waited_ns(cpu, CAUSE_UNKNOWN) >=
					       fmax(LEAST_QUEUE_WAITING, cpu->busy) *
						       rule_input_ns(input)
			       ? &unexplained_waiting_rule
			       : NULL;
	if (cpu->isolated)
		return &overloaded_isolated_rule;
	if (find_room(input, cpu, idle))
		return &waiting_beside_idle_rule;
	if (is_light || may_have_room(input, cpu) ||
	    (cpuset_empty(idle) && partition_busy(input, cpu) < SATURATED_LEAST_BUSY))
		return &unexplained_waiting_rule;
	return cpuset_empty(idle) ? &saturated_rule : &split_domains_rule;
}

/* For a queue that is too short for the rules above. */
static void find_idle(const struct rule_input *input, const struct cpu_activity *cpu,
		      struct cpuset *idle)
{
	vec_for_each(other, &input->cpus)
		if (other != cpu && other->busy <= IDLE_MOST_BUSY &&
		    cpuset_has(&cpu->partition->cpus, other->cpu))
			cpuset_add(idle, other->cpu);
}

void queues_find(struct queues *queues, const struct rule_input *input)
{
	vec_for_each(cpu, &input->cpus) {
		struct queue *queue = &vec_extend(queues, cpu->cpu + 1)[cpu->cpu];

		queue->cpu = cpu;
		queue->is_set_apart = cpu_is_set_apart(input, cpu);
		queue->rule = judge_queue(input, cpu, &queue->idle);
		if (!queue->rule && cpu->partition && cpu->waiting >= LEAST_QUEUE_WAITING)
			find_idle(input, cpu, &queue->idle);
	}
}

void queues_free(struct queues *queues)
{
	vec_for_each(queue, queues)
		cpuset_free(&queue->idle);
	vec_free(queues);
}

/* A low weight of its group counts only beside a workload, for whose sake it may have been set. */
static bool is_demoted(const struct selection *selection, const struct party *task,
		       const struct party *holder)
{
	return task->policy == POLICY_IDLE ||
	       (!policy_is_real_time(task->policy) && task->priority > 0) ||
	       (selection_has_workload(selection) &&
		contender_of(selection->account, task, holder).weight < NICE_0_WEIGHT);
}

/* The short waits of many such threads add up, though none of them is held up. */
static bool is_light_sleeper(const struct logged_party *victim)
{
	return victim->party.in_workload &&
	       (double)(victim->ran_ns + victim->wait_ns) <
		       SLEEPER_MOST_RUNNABLE * (double)victim->alive_ns &&
	       (double)victim->wait_ns < LEAST_WAITING * (double)victim->alive_ns &&
	       victim->wait_ns < victim->slices * SHORT_MEAN_WAIT_MS * NS_PER_MS &&
	       victim->longest_ns < SHORT_WAIT_MS * NS_PER_MS;
}

/* For the victim, the part's cause was too little to speak of. */
static bool is_small(const struct wait_part *part)
{
	const struct logged_party *victim = part->victim;
	const double ns = victim ? victim->causes[part->cause] : 0;

	/* Real-time throttling takes a twentieth, and in one piece. */
	if (!victim || part->cause == CAUSE_BUDGET)
		return false;
	if (part->cause != CAUSE_QUOTA && part->cause != CAUSE_REAL_TIME &&
	    is_light_sleeper(victim))
		return true;
	return ns < LEAST_SHARE_OF_THREAD * (double)(victim->ran_ns + victim->wait_ns) &&
	       (victim->longest_ns < LONG_WAIT_MS * NS_PER_MS ||
		2 * ns < (double)victim->longest_ns);
}

/* Without a trace, a wait is known to be long only if the thread never ran. */
static bool is_kept_off(const struct queue *queue, const struct wait_part *part)
{
	const struct logged_party *victim = part->victim;
	const double longest_ns =
		!victim ? 0 : (double)(victim->ran_ns ? victim->longest_ns : victim->wait_ns);

	return part->weight_ratio >= STARVING_WEIGHT_RATIO ||
	       (longest_ns >= STARVING_WAIT_MS * NS_PER_MS && part->ns >= longest_ns / 2 &&
		queue->cpu && queue->cpu->waiting < DEEP_QUEUE_WAITING);
}

/* For a pinned thread of the workload, even a short queue counts. */
static const struct rule *rule_of_queue(const struct queue *queue, const struct wait_part *part)
{
	const struct party *victim = part->victim ? &part->victim->party : NULL;

	if (queue->rule || part->cause != CAUSE_OWN || !victim || !victim->in_workload ||
	    !victim->allowed || cpuset_empty(&queue->idle))
		return queue->rule;
	return cpuset_intersects(&victim->allowed->cpus, &queue->idle) ? NULL
								       : &waiting_beside_idle_rule;
}

struct choice choose_rule(const struct selection *selection, const struct queue *queue,
			  const struct wait_part *part)
{
	static const struct party unknown;
	const struct party *victim = part->victim ? &part->victim->party : &unknown;
	const struct party *holder = part->holder ? part->holder : &unknown;
	const bool is_isolated = queue->cpu && queue->cpu->isolated;
	const bool is_of_other = part->cause == CAUSE_NEIGHBOUR || part->cause == CAUSE_KERNEL;
	/* Waiting of no sampled thread may be the workload's, unless others had far more there. */
	const bool is_apart =
		selection_has_workload(selection) &&
		(part->victim ? !victim->in_workload : queue->others_lead_ns > part->ns);

	if (is_small(part))
		return (struct choice){ 0 };
	if (part->cause == CAUSE_QUOTA)
		return (struct choice){ &throttled_rule, (uintptr_t)holder->cgroup, LEAST_WAITING };
	if (part->cause == CAUSE_BUDGET)
		return (struct choice){ &budget_exhausted_rule,
					victim->policy == POLICY_DEADLINE ? victim->tid : 0,
					LEAST_WAITING };
	if (part->cause == CAUSE_REAL_TIME || policy_is_real_time(holder->policy))
		return (struct choice){ &starved_rule, victim->in_workload, LEAST_WAITING };
	if (is_of_other && victim->in_workload && !is_isolated)
		return (struct choice){ &noisy_neighbour_rule, 0, LEAST_WAITING };
	if (part->holder && is_kept_off(queue, part) && !victim->in_workload &&
	    !is_demoted(selection, victim, holder))
		return (struct choice){ &starved_rule, 0, LEAST_WAITING };
	/* A poller delays per-CPU kernel threads by design. */
	if (!queue->cpu || !rule_of_queue(queue, part) || (is_isolated && victim->of_kernel))
		return (struct choice){ 0 };
	return (struct choice){ rule_of_queue(queue, part),
				2 * (queue->cpu->partition ? (uint64_t)queue->cpu->partition->id + 1
							   : 0) +
					is_apart,
				LEAST_QUEUE_WAITING };
}
