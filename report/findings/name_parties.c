#include "report/findings/name_parties.h"

#include <stdio.h>

#include "lib/human.h"
#include "report/tables/rows/waits.h"

/*
 * A thread counts if it waited more than this share of the mean of those that waited longer. That
 * leaves out one that barely waited, such as the shell that started the rest.
 */
#define LEAST_WAIT_SHARE 0.1
#define LEAST_RUN_SHARE 0.25
#define RUNNERS_NAMED 2

void put_parties(struct buf *out, const struct parties *parties, size_t count, size_t more)
{
	for (size_t i = 0; i < count; i++) {
		buf_puts(out, i ? ", " : "");
		party_put(out, &parties->at[parties->len - count + i]);
	}
	if (more)
		buf_printf(out, " and %s more", human_count(more).text);
}

static double task_barred_share(const struct task_activity *task, const struct cpuset *cpus)
{
	AUTO_CPUSET struct cpuset barred = { 0 };

	cpuset_copy(&barred, cpus);
	cpuset_remove(&barred, &task->allowed->cpus);
	return (double)cpuset_count(&barred) / cpuset_count(cpus);
}

static int most_waiting_first(const void *left, const void *right)
{
	const struct task_activity *a = *(const struct task_activity *const *)left,
				   *b = *(const struct task_activity *const *)right;
	const int order = COMPARE(task_own_wait_ns(b), task_own_wait_ns(a));

	return order ? order : COMPARE(a->number, b->number);
}

double finding_name_waiters(struct finding *finding, const struct rule_input *input,
			    const struct cpu_group *group, const struct cpuset *elsewhere)
{
	VEC(const struct task_activity *) waiters = { 0 };
	double wait_ns = 0, barred_ns = 0;
	size_t count = 0, threads = 0, named;

	vec_for_each(task, &input->tasks)
		if (task->wait_ns > 0 && task_is_on(task, &group->set))
			*vec_add(&waiters) = task;
	vec_sort(&waiters, most_waiting_first);
	for (; count < waiters.len; count++) {
		const struct task_activity *task = waiters.at[count];

		if (count && task_own_wait_ns(task) <= LEAST_WAIT_SHARE * wait_ns / (double)threads)
			break;
		wait_ns += task->wait_ns;
		barred_ns += elsewhere ? task->wait_ns * task_barred_share(task, elsewhere) : 0;
		threads += task->threads;
	}
	named = wait_ns >= LEAST_WAIT_SHARE * group->wait_ns ? MIN(count, PARTIES_NAMED) : 0;
	for (size_t i = 0; i < named; i++)
		*vec_add(&finding->victims) =
			party_of_thread(waiters.at[i], task_own_wait_ns(waiters.at[i]));
	vec_free(&waiters);
	if (!named)
		return 0;
	buf_puts(&finding->evidence, " Waiting most: ");
	put_parties(&finding->evidence, &finding->victims, named, threads - named);
	buf_putc(&finding->evidence, '.');
	return barred_ns / wait_ns;
}

size_t list_runners(const struct rule_input *input, const struct cpu_group *group,
		    struct parties *parties)
{
	AUTO_TALLY struct party_tally runners = { 0 };

	vec_for_each(task, &input->tasks)
		if (task_is_on(task, &group->set) && !task->is_recorder)
			party_tally_add(&runners, task->process_key,
					party_of_process(task, task->ran_ns));
	return runners.total < LEAST_RUN_SHARE * group->busy * rule_input_ns(input)
		       ? 0
		       : party_tally_take(&runners, RUNNERS_NAMED, parties);
}

static bool is_among(const struct party *process, const struct parties *threads)
{
	vec_for_each(thread, threads)
		if (thread->pid == process->pid || streq(thread->name, process->name))
			return true;
	return false;
}

void finding_name_runners(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *group, struct parties *parties)
{
	const size_t named = list_runners(input, group, parties);

	if (!named || (parties != &finding->victims &&
		       is_among(&parties->at[parties->len - named], &finding->victims)))
		return;
	buf_puts(&finding->evidence, " Running most: ");
	put_parties(&finding->evidence, parties, named, 0);
	buf_putc(&finding->evidence, '.');
}

double finding_name_queue(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *group, const struct cpuset *elsewhere)
{
	const double barred = finding_name_waiters(finding, input, group, elsewhere);

	finding_name_runners(finding, input, group, &finding->culprits);
	return barred;
}

struct party party_of_ran_instead(const struct rule_input *input, const struct ran_instead *other)
{
	const struct task_activity *task = rule_input_task(input, other->tid);
	struct party party = { PARTY_THREAD, .tid = other->tid, .pid = other->tid,
			       .amount = (double)other->ns };

	if (task)
		return party_of_thread(task, (double)other->ns);
	memcpy(party.name, other->name, sizeof(other->name));
	return party;
}

void finding_name_longest_wait(struct finding *finding, const struct rule_input *input)
{
	const struct selection selection = view_selection(input->view);
	struct long_waits waits = { 0 };

	trace_list_worst(&waits, &selection, &finding->cpus, 1);
	vec_for_each(wait, &waits) {
		buf_puts(&finding->evidence, " At worst, ");
		put_long_wait(&finding->evidence, input->view, wait);
		buf_putc(&finding->evidence, '.');
		for (uint32_t i = 0; i < wait->nr_ran_instead; i++)
			if (wait->ran_instead[i].tid)
				*vec_add(&finding->culprits) =
					party_of_ran_instead(input, &wait->ran_instead[i]);
	}
	vec_free(&waits);
}

void finding_blame_victims(struct finding *finding)
{
	vec_for_each(victim, &finding->victims)
		*vec_add(&finding->culprits) = *victim;
}

bool runners_are_barred(const struct rule_input *input, const struct cpuset *cpus,
			const struct cpuset *elsewhere)
{
	double ran_ns = 0, barred_ns = 0;

	vec_for_each(task, &input->tasks) {
		if (!task_is_on(task, cpus))
			continue;
		ran_ns += task->ran_ns;
		barred_ns += cpuset_intersects(&task->allowed->cpus, elsewhere) ? 0 : task->ran_ns;
	}
	return barred_ns > ran_ns / 2;
}

struct party party_of_interrupt(const struct interrupt *interrupt)
{
	struct party party = { PARTY_INTERRUPT, .description = interrupt->description,
			       .amount = (double)interrupt->count };

	snprintf(party.name, sizeof(party.name), "%s", interrupt->name);
	return party;
}
