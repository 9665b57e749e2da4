#include "report/waiting/split.h"

#include <math.h>

#include "parse/cgroup_path.h"
#include "report/sources/cgroups.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"

/* A thread that does not fit on its own CPU looks at so many others. */
#define CPUS_TRIED 64
/* On a CPU with less waiting than this part of the time, only the workload's threads are named. */
#define QUIET_PARTS 100

static uint64_t add_stay(struct stays *stays, size_t step, uint32_t cpu, uint64_t ns,
			 uint64_t *room)
{
	if (ns)
		*vec_add(stays) = (struct stay){ (uint32_t)step, cpu, ns };
	room[cpu] = minus_or_zero(room[cpu], ns);
	return ns;
}

void split_place(const struct split *split, const uint64_t *amounts, uint64_t *room,
		 uint64_t slack_ns, struct stays *stays)
{
	AUTO_FREE uint64_t *left = xmemdup(amounts, split->steps->len + 1, sizeof(*left));
	const uint32_t nr_cpus = (uint32_t)split->cpus.len;
	uint32_t first = 0;

	/* A pinned thread's CPU is certain, so those come first. */
	for (int pinned = 1; pinned >= 0; pinned--) {
		for (size_t i = 0; i < split->steps->len; i++) {
			const uint32_t cpu = split->steps->at[i].reading->cpu;

			if (split->steps->at[i].is_pinned == pinned && cpu < nr_cpus)
				left[i] -= add_stay(stays, i, cpu,
						    left[i] <= room[cpu] + slack_ns ? left[i]
										    : room[cpu],
						    room);
		}
	}
	for (size_t i = 0; i < split->steps->len; i++) {
		const struct cpuset *allowed = &split->steps->at[i].reading->allowed->cpus;
		uint32_t cpu = split->steps->at[i].previous_cpu;

		if (cpu < nr_cpus)
			left[i] -= add_stay(stays, i, cpu, MIN(left[i], room[cpu]), room);
		while (first < nr_cpus && !room[first])
			first++;
		cpu = left[i] ? cpuset_next(allowed, first) : NO_CPU;
		for (int tried = 0; left[i] && cpu < nr_cpus && tried < CPUS_TRIED; tried++) {
			left[i] -= add_stay(stays, i, cpu, MIN(left[i], room[cpu]), room);
			cpu = cpuset_next(allowed, cpu + 1);
		}
	}
}

void divide(uint64_t total, const double *weights, size_t count, uint64_t *shares)
{
	double sum = 0, so_far = 0;
	uint64_t given = 0;

	for (size_t i = 0; i < count; i++)
		sum += weights[i];
	for (size_t i = 0; i < count; i++) {
		double until;

		so_far += weights[i];
		until = sum > 0 ? round((double)total * (so_far / sum)) : 0;
		shares[i] = (sum > 0 && until >= (double)total ? total : (uint64_t)until) - given;
		given += shares[i];
	}
}

bool split_lacks_threads(const struct split *split)
{
	return sample_threads(split->interval->before)->behind ||
	       sample_threads(split->interval->after)->behind;
}

bool split_lacks_cgroups(const struct split *split)
{
	return sample_cgroups(split->interval->before)->behind ||
	       sample_cgroups(split->interval->after)->behind;
}

struct party split_victim(const struct split *split, const struct thread_step *step)
{
	return party_of_thread(step->reading, cgroups_chosen(split->account));
}

bool cgroup_has_workload(const struct split *split, const char *path)
{
	const char *chosen = cgroups_chosen(split->account);

	vec_for_each(step, split->steps)
		if (is_in_workload(chosen, step->reading->cgroup, step->reading->flags) &&
		    step->reading->cgroup && cgroup_is_within(step->reading->cgroup, path))
			return true;
	return false;
}

enum wait_cause cause_behind(const struct party *victim, const struct party *holder)
{
	if ((holder->pid && holder->pid == victim->pid) ||
	    (holder->in_workload && victim->in_workload))
		return CAUSE_OWN;
	if (policy_is_real_time(holder->policy))
		return CAUSE_REAL_TIME;
	return holder->of_kernel ? CAUSE_KERNEL : CAUSE_NEIGHBOUR;
}

uint32_t split_log_runner(struct split *split, struct runner *runner)
{
	if (!runner->logged && !runner->is_unknown)
		runner->logged =
			wait_log_add_party(&split->log, (struct logged_party){ runner->party });
	return runner->logged;
}

/* Gives the thread's number in the log, or 0 if its waiting on that CPU needs no name. */
static uint32_t log_victim(struct split *split, const struct thread_step *step,
			   const struct thread_reading *thread, uint32_t cpu)
{
	const char *chosen = cgroups_chosen(split->account);
	/* Release 0.2.0 left the time under a quota out of a wait's length. */
	const bool knows_longest = step->traced && (trace_state(split->account)->has_causes ||
						    !step->traced->sums[SUM_THROTTLED_NS]);
	const uint64_t longest_ns =
		knows_longest ? MAX(step->traced->histogram.max, step->traced->open_ns) : 0;

	if (split->cpus.at[cpu].wait_ns <= split->interval->elapsed / QUIET_PARTS &&
	    !is_in_workload(chosen, thread->cgroup, thread->flags))
		return 0;
	return wait_log_add_party(
		&split->log,
		(struct logged_party){
			party_of_thread(thread, chosen), step->ran_ns, step->wait_ns, longest_ns,
			thread->life_ns ? MIN(thread->life_ns, step->span_ns) : step->span_ns,
			step->slices, .is_late = step->is_late });
}

void split_book_to_thread(struct split *split, uint32_t slot, struct logged_part part)
{
	const struct thread_identity *thread =
		member_pool_identity(&threads_state(split->account)->pool, slot);

	thread_cells(split->account, slot)[THREAD_CAUSES + part.cause] += part.ns;
	if (split->account->logs_each_thread)
		wait_log_add_thread_part(&split->log, thread->number, part);
}

void split_book_part(struct split *split, const struct thread_step *step, struct logged_part part)
{
	uint32_t *victim = &split->victims.at[step - split->steps->at];

	if (!part.ns)
		return;
	split_book_to_thread(split, step->slot, part);
	if (!*victim)
		*victim = log_victim(split, step, step->reading, part.cpu);
	part.victim = *victim;
	wait_log_add_part(&split->log, part);
}

void split_book_in_old_cgroup(struct split *split, const struct thread_step *step,
			      struct logged_part part)
{
	const struct thread_identity *old =
		member_pool_identity(&threads_state(split->account)->pool, step->old_slot);

	if (!part.ns)
		return;
	thread_cells(split->account, step->slot)[THREAD_WAIT_NS] -= part.ns;
	thread_cells(split->account, step->old_slot)[THREAD_WAIT_NS] += part.ns;
	split_book_to_thread(split, step->old_slot, part);
	part.victim = log_victim(split, step, &old->latest, part.cpu);
	wait_log_add_part(&split->log, part);
}

uint64_t split_cpu_rest(const struct split_cpu *cpu)
{
	uint64_t rest_ns = cpu->wait_ns;

	for (size_t cause = 0; cause < NR_CAUSES; cause++)
		rest_ns = minus_or_zero(rest_ns, cpu->measured[cause] + cpu->inferred[cause]);
	return rest_ns;
}

void split_free(struct split *split)
{
	vec_free(&split->victims);
	vec_free(&split->cpus);
	vec_free(&split->runners);
	map_free(&split->ran_before_us);
	map_free(&split->blamed_us);
	map_free(&split->blamed_before_us);
	wait_log_free(&split->log);
}
