#include "report/findings/waiters.h"

#include <math.h>

#include "report/findings/limits.h"
#include "report/findings/rule.h"

/* A CPU is named if it has this share of what the first has. */
#define LEAST_CPU_SHARE 0.02

struct step {
	const struct selection *selection;
	struct all_waiters *all;
	struct queues queues;
};

/* Gives NULL if the part belongs to no finding. */
static struct waiters *waiters_of(struct step *step, const struct wait_part *part)
{
	const struct choice choice =
		choose_rule(step->selection, &step->queues.at[part->cpu], part);
	const uint64_t words[] = { (uintptr_t)choice.rule, choice.subject };
	struct waiters *waiters;

	if (!choice.rule)
		return NULL;
	waiters = vec_by_key(step->all, &step->all->by_choice,
			     hash_words(HASH_START, words, ARRAY_SIZE(words)));
	waiters->choice = choice;
	return waiters;
}

static void weigh_sides(void *context, const struct wait_part *part)
{
	struct step *step = context;

	if (part->victim)
		vec_extend(&step->queues, part->cpu + 1)[part->cpu].others_lead_ns +=
			part->victim->party.in_workload ? -part->ns : part->ns;
}

/* Threads move among saturated CPUs, and their waiting is booked where they were last found. */
static void share_lead(struct queues *queues)
{
	double sum_ns = 0, count = 0;

	vec_for_each(queue, queues) {
		sum_ns += queue->rule == &saturated_rule ? queue->others_lead_ns : 0;
		count += queue->rule == &saturated_rule;
	}
	vec_for_each(queue, queues)
		if (queue->rule == &saturated_rule && queue->others_lead_ns >= 0)
			queue->others_lead_ns = fmax(queue->others_lead_ns, sum_ns / count);
}

static void count_part(void *context, const struct wait_part *part)
{
	struct step *step = context;
	struct waiters *waiters;

	/* A CPU that is offline now has no queue. */
	vec_extend(&step->queues, part->cpu + 1);
	waiters = waiters_of(step, part);
	if (!waiters)
		return;
	waiters->step_ns += part->ns;
	waiters->late_ns += part->victim && part->victim->is_late ? part->ns : 0;
}

/* A kernel thread mostly waits by design; but a real-time task can keep it from its work. */
static double concern_for(const struct queue *queue, const struct wait_part *part)
{
	const struct party *victim = part->victim ? &part->victim->party : NULL;
	const bool is_starved = part->cause == CAUSE_REAL_TIME && !queue->is_set_apart;

	if (victim && victim->in_workload)
		return 1;
	return (double)WORKLOAD_LEAST_MS /
	       (victim && victim->of_kernel && !is_starved ? KERNEL_LEAST_MS : OTHERS_LEAST_MS);
}

static double barred_share(const struct party *victim, const struct cpuset *idle)
{
	AUTO_CPUSET struct cpuset barred = { 0 };

	if (!victim->allowed || cpuset_empty(idle))
		return 0;
	cpuset_copy(&barred, idle);
	cpuset_remove(&barred, &victim->allowed->cpus);
	return (double)cpuset_count(&barred) / cpuset_count(idle);
}

/* The victim's times are shared among the parts of that cause. */
static void add_victim(struct waiters *waiters, const struct wait_part *part)
{
	const struct logged_party *victim = part->victim;
	const double share = part->ns / fmax(victim->causes[part->cause], part->ns);

	party_tally_add(&waiters->victims, victim->party, part->ns);
	waiters->ran_ns += share * (double)victim->ran_ns;
	waiters->runnable_ns += share * (double)(victim->ran_ns + victim->wait_ns);
	waiters->alive_ns += share * (double)victim->alive_ns;
	waiters->slices += share * (double)victim->slices;
}

static void add_part(void *context, const struct wait_part *part)
{
	struct step *step = context;
	const struct queue *queue = &step->queues.at[part->cpu];
	struct waiters *waiters = waiters_of(step, part);

	if (!waiters || !(waiters->step_ns > 0))
		return;
	vec_extend(&waiters->cpu_ns, part->cpu + 1)[part->cpu] += part->ns;
	cpuset_or(&waiters->idle, &queue->idle);
	waiters->ns += part->ns;
	waiters->causes[part->cause] += part->ns;
	waiters->concern_ns += part->ns * concern_for(queue, part);
	waiters->busy_ns += part->ns * (queue->cpu ? queue->cpu->busy : NAN);
	if (part->holder)
		party_tally_add(&waiters->holders, *part->holder, part->ns);
	if (!part->victim)
		return;
	if (part->victim->party.kind == PARTY_THREAD)
		add_victim(waiters, part);
	*(part->victim->party.in_workload ? &waiters->workload_ns : &waiters->others_ns) +=
		part->ns;
	waiters->barred_ns += part->ns * barred_share(&part->victim->party, &queue->idle);
	waiters->longest_ns = fmax(waiters->longest_ns, (double)part->victim->longest_ns);
}

/* Whether a queue is beside an idle CPU depends on CPUs that -C may leave out. */
static void add_step(struct all_waiters *all, const struct rule_input *input,
		     const struct rule_input *machine)
{
	const struct selection selection = view_selection(input->view);
	struct step step = { &selection, all };
	bool is_much = false;

	queues_find(&step.queues, machine);
	if (selection_has_workload(&selection)) {
		waiting_visit_parts(&selection, weigh_sides, &step);
		share_lead(&step.queues);
	}
	waiting_visit_parts(&selection, count_part, &step);
	vec_for_each(waiters, all) {
		if (waiters->step_ns < waiters->choice.least_waiting * rule_input_ns(input))
			waiters->step_ns = 0;
		else
			episodes_add(&waiters->episodes, selection.window, waiters->step_ns);
		if (waiters->step_ns > 0 && waiters->late_ns > waiters->step_ns / 2 &&
		    all->has_steps)
			episodes_begin_earlier(&waiters->episodes, all->last_step);
		waiters->steps += waiters->step_ns > 0;
		is_much |= waiters->step_ns > 0;
	}
	if (is_much)
		waiting_visit_parts(&selection, add_part, &step);
	vec_for_each(waiters, all)
		waiters->step_ns = waiters->late_ns = 0;
	queues_free(&step.queues);
}

static void add_if_any(struct all_waiters *all, const struct rule_input *input)
{
	const struct view *view = input->view;
	const struct scope total = view_total(view);
	struct machine_input machine;

	if ((double)scope_sum(&total, waiting_counters(view->account)[THREAD_WAIT_NS]).total <
	    LEAST_WAITING * rule_input_ns(input))
		return;
	if (cpuset_empty(&view->query->cpus)) {
		add_step(all, input, input);
		return;
	}
	machine_input_open(&machine, view);
	add_step(all, input, &machine.input);
	machine_input_close(&machine);
}

void all_waiters_add(struct all_waiters *all, const struct rule_input *input)
{
	add_if_any(all, input);
	all->last_step = moment_of(input->view->window.from);
	all->has_steps = true;
}

void waiters_add_cpus(const struct waiters *waiters, struct cpuset *cpus)
{
	double most_ns = 0;

	vec_for_each(ns, &waiters->cpu_ns)
		most_ns = fmax(most_ns, *ns);
	for (uint32_t cpu = 0; cpu < waiters->cpu_ns.len; cpu++)
		if (waiters->cpu_ns.at[cpu] > LEAST_CPU_SHARE * most_ns)
			cpuset_add(cpus, cpu);
}

void all_waiters_free(struct all_waiters *all)
{
	vec_for_each(waiters, all) {
		vec_free(&waiters->cpu_ns);
		cpuset_free(&waiters->idle);
		vec_free(&waiters->episodes);
		party_tally_free(&waiters->victims);
		party_tally_free(&waiters->holders);
	}
	vec_free(all);
	map_free(&all->by_choice);
}
