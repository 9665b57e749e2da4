#include "report/waiting/stages.h"

#include <math.h>

#include "parse/cgroup_path.h"
#include "report/sources/cgroups.h"
#include "report/sources/cpu_time.h"
#include "report/sources/threads/threads.h"

/* After so many runners on a CPU, further processes of one thread are summed by their name. */
#define MOST_APART 12
/* A run of less than this part of the interval is not logged. */
#define LOGGED_PARTS 1000
/* Busy time and run time are read at different moments, so they may differ by this part. */
#define SKEW_PARTS 20
/* So many cgroups can stand for their unsampled tasks. */
#define MOST_CGROUPS 4

static struct party party_of_runner(const struct party *thread, bool by_name)
{
	return policy_is_real_time(thread->policy) && !by_name ? *thread
							       : process_of_party(*thread);
}

static uint64_t key_of(const struct party *party, uint32_t cpu, bool by_name)
{
	const uint32_t pid = by_name ? 0 : party->pid;
	const uint64_t words[] = { (uint64_t)party->tid << 32 | pid, (uintptr_t)party->cgroup,
				   (uint64_t)cpu << 32 | (uint32_t)party->policy << 16 |
					   (uint8_t)party->priority << 8 | party->in_workload };

	return hash_bytes(hash_words(HASH_START, words, ARRAY_SIZE(words)), party->name,
			  pid ? 0 : strlen(party->name));
}

static struct runner *find_runner(const struct split *split, uint32_t cpu, uint64_t key)
{
	const struct split_cpu *own = &split->cpus.at[cpu];

	for (uint32_t i = own->first_runner; i < own->first_runner + own->nr_runners; i++)
		if (split->runners.at[i].key == key)
			return &split->runners.at[i];
	return NULL;
}

const struct runner *runner_of(const struct split *split, const struct party *thread, uint32_t cpu)
{
	const struct party apart = party_of_runner(thread, false),
			   named = party_of_runner(thread, true);
	const struct runner *runner = find_runner(split, cpu, key_of(&apart, cpu, false));

	return runner ? runner : find_runner(split, cpu, key_of(&named, cpu, true));
}

/* CPUs must come in order. Without a party, or without room for it, the runner is unknown. */
static void add_run(struct split *split, uint32_t cpu, const struct party *party, bool by_name,
		    double ran_ns, double runnable_ns)
{
	struct split_cpu *own = &split->cpus.at[cpu];
	const uint64_t key = party ? key_of(party, cpu, by_name) : 0;
	struct runner *runner = find_runner(split, cpu, key);

	if (!runner && own->nr_runners >= MOST_RUNNERS - 1)
		party = NULL;
	runner = party ? runner : find_runner(split, cpu, 0);
	if (!runner) {
		own->first_runner =
			own->nr_runners++ ? own->first_runner : (uint32_t)split->runners.len;
		runner = vec_add(&split->runners);
		*runner = party ? (struct runner){ *party, key }
				: (struct runner){ .is_unknown = true };
		runner->ran_before_ns = (double)map_get(&split->ran_before_us, runner->key) * 1000;
	}
	if (party && party->pid != runner->party.pid)
		runner->party.pid = 0;
	runner->threads++;
	runner->ran_ns += ran_ns;
	runner->runnable_ns += runnable_ns;
}

static void add_stay(struct split *split, const struct stay *stay)
{
	const struct thread_step *step = &split->steps->at[stay->step];
	const struct party thread = split_victim(split, step);
	const bool by_name = split->cpus.at[stay->cpu].nr_runners >= MOST_APART &&
			     step->reading->threads_in_process <= 1;
	const struct party party = party_of_runner(&thread, by_name);

	add_run(split, stay->cpu, &party, by_name, (double)stay->ns,
		(double)stay->ns * (1 + (double)step->wait_ns / (double)MAX(step->ran_ns, 1)));
}

/* The tasks of a cgroup that were too short to be sampled. */
struct unsampled {
	const struct live_cgroup *cgroup;
	double ran_ns;
	double room_ns; /* the unsampled time of the CPUs that it may use */
	struct party party;
};

static int most_first(const void *left, const void *right)
{
	return COMPARE(((const struct unsampled *)right)->ran_ns,
		       ((const struct unsampled *)left)->ran_ns);
}

/* Gives the cgroups whose own usage most exceeds their sampled threads', the largest first. */
static struct unsampled *list_unsampled(const struct split *split)
{
	const struct cgroup_paths *changed = cgroups_changed(split->account);
	struct unsampled *all = xcalloc(changed->len + MOST_CGROUPS + 1, sizeof(*all));
	AUTO_MAP struct map place = { 0 }; /* 0, for any other cgroup, is not used */

	vec_for_each(path, changed)
		map_put(&place, (uintptr_t)*path, (size_t)(path - changed->at) + 1);
	vec_for_each(path, changed) {
		const struct live_cgroup *cgroup = cgroups_find(split->account, *path);
		struct unsampled *own = &all[map_get(&place, (uintptr_t)*path)];

		if (!cgroup || own->cgroup)
			continue;
		own->cgroup = cgroup;
		own->ran_ns += (double)cgroup->gains[CGROUP_USAGE_NS];
		all[map_get(&place, (uintptr_t)cgroup->parent)].ran_ns -=
			(double)cgroup->gains[CGROUP_USAGE_NS];
	}
	vec_for_each(step, split->steps)
		all[map_get(&place, (uintptr_t)step->reading->cgroup)].ran_ns -=
			(double)step->ran_ns;
	qsort(all, changed->len + 1, sizeof(*all), most_first);
	return all;
}

/* A cgroup's usage is not split by CPU, so it is spread over the unsampled time. */
static struct unsampled *find_unsampled(const struct split *split, const uint64_t *room)
{
	const char *chosen = cgroups_chosen(split->account);
	const char *workload = chosen ? chosen : run_tasks(split->account->info)->cgroup;
	struct unsampled *all = list_unsampled(split);

	/* Usage that no thread has may then be of other intervals, or of threads that were not
	 * read. */
	if (split_lacks_threads(split) || split_lacks_cgroups(split))
		return all;
	for (struct unsampled *own = all; own < all + MOST_CGROUPS; own++) {
		const char *path = own->cgroup ? own->cgroup->latest.path : "/";

		if (!path[1] || own->ran_ns * SKEW_PARTS < (double)split->interval->elapsed)
			continue;
		own->party = party_of_cgroup(path);
		own->party.in_workload = workload && cgroup_is_within(path, workload);
		/* They could be the workload's own, or not. */
		if (!own->party.in_workload && cgroup_has_workload(split, path))
			continue;
		for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++)
			own->room_ns += cgroup_may_use(own->cgroup, cpu) ? (double)room[cpu] : 0;
	}
	return all;
}

static void add_unsampled(struct split *split, uint32_t cpu, double room_ns,
			  const struct unsampled *cgroups)
{
	double left_ns = room_ns;

	for (const struct unsampled *own = cgroups; own < cgroups + MOST_CGROUPS; own++) {
		const double ran_ns = own->room_ns > 0 && cgroup_may_use(own->cgroup, cpu)
					      ? fmin(left_ns, own->ran_ns * room_ns / own->room_ns)
					      : 0;

		if (ran_ns > 0)
			add_run(split, cpu, &own->party, false, ran_ns, ran_ns);
		left_ns -= ran_ns;
	}
	if (left_ns > 0)
		add_run(split, cpu, NULL, false, left_ns, left_ns);
}

static int by_cpu_and_longest(const void *left, const void *right)
{
	const struct stay *a = left, *b = right;

	if (a->cpu != b->cpu)
		return COMPARE(a->cpu, b->cpu);
	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->step, b->step);
}

/* A virtual machine loses ticks, and so busy time. A pinned thread ran there all the same. */
static void make_room_for_pinned(const struct split *split, const uint64_t *amounts, uint64_t *room)
{
	AUTO_FREE uint64_t *pinned_ns = xcalloc(split->cpus.len, sizeof(*pinned_ns));

	for (size_t i = 0; i < split->steps->len; i++)
		if (split->steps->at[i].is_pinned &&
		    split->steps->at[i].reading->cpu < split->cpus.len)
			pinned_ns[split->steps->at[i].reading->cpu] += amounts[i];
	for (size_t cpu = 0; cpu < split->cpus.len; cpu++)
		room[cpu] = MAX(room[cpu], MIN(pinned_ns[cpu], split->interval->elapsed));
}

/* Leaves in `room` the busy time of each CPU that no sampled thread has. */
static void place_runs(const struct split *split, uint64_t *room, struct stays *stays)
{
	AUTO_FREE uint64_t *amounts = xcalloc(split->steps->len + 1, sizeof(*amounts));
	const uint64_t elapsed = split->interval->elapsed;
	uint64_t tick_ns = 0;

	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++) {
		const struct cpu_use use = cpu_time_latest(split->account, cpu);

		room[cpu] = use.tick_ns ? MIN(use.busy_ns, elapsed) : elapsed;
		tick_ns = MAX(tick_ns, use.tick_ns);
	}
	for (size_t i = 0; i < split->steps->len; i++) {
		const struct thread_step *step = &split->steps->at[i];
		const uint64_t span_ns =
			step->between_readings_ns ? step->between_readings_ns : step->span_ns;

		amounts[i] = (uint64_t)((double)elapsed *
					fmin((double)step->ran_ns / (double)MAX(span_ns, 1), 1));
	}
	make_room_for_pinned(split, amounts, room);
	split_place(split, amounts, room, 2 * tick_ns + elapsed / SKEW_PARTS, stays);
	vec_sort(stays, by_cpu_and_longest);
}

static void remember_runners(struct split *split)
{
	map_free(&split->ran_before_us);
	vec_for_each(runner, &split->runners)
		if (!runner->is_unknown && runner->ran_ns >= 1000)
			map_put(&split->ran_before_us, runner->key,
				(size_t)(runner->ran_ns / 1000));
	split->runners.len = 0;
}

static void log_runs(struct split *split, uint32_t cpu)
{
	const struct split_cpu *own = &split->cpus.at[cpu];

	for (uint32_t i = own->first_runner; i < own->first_runner + own->nr_runners; i++) {
		struct runner *runner = &split->runners.at[i];

		if (runner->ran_ns * LOGGED_PARTS >= (double)split->interval->elapsed)
			wait_log_add_part(&split->log,
					  (struct logged_part){ (uint64_t)runner->ran_ns, 0,
								split_log_runner(split, runner),
								.cpu = (uint16_t)cpu,
								.cause = PART_IS_RUN });
	}
}

void runners_find(struct split *split)
{
	AUTO_FREE uint64_t *room = xcalloc(split->cpus.len, sizeof(*room));
	AUTO_FREE struct unsampled *cgroups = NULL;
	AUTO_MAP struct map vanished = { 0 }; /* by CPU; a step plus one */
	struct stays stays = { 0 };
	size_t next = 0;

	remember_runners(split);
	place_runs(split, room, &stays);
	/* A real-time thread that was running there, and has exited unseen, has the time left. */
	for (size_t i = 0; i < split->steps->len; i++)
		if (split->steps->at[i].vanished &&
		    policy_is_real_time(split->steps->at[i].reading->policy))
			map_put(&vanished, split->steps->at[i].previous_cpu, i + 1);
	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++) {
		const struct cpu_use use = cpu_time_latest(split->account, cpu);

		room[cpu] = use.tick_ns ? minus_or_zero(room[cpu], use.interrupt_ns) : 0;
		if (room[cpu] <= 2 * use.tick_ns + use.busy_ns / SKEW_PARTS &&
		    !map_get(&vanished, cpu))
			room[cpu] = 0;
	}
	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++) {
		const size_t holder = map_get(&vanished, cpu);

		for (; next < stays.len && stays.at[next].cpu == cpu; next++)
			add_stay(split, &stays.at[next]);
		if (room[cpu] && holder) {
			add_stay(split, &(struct stay){ (uint32_t)holder - 1, cpu, room[cpu] });
		} else if (room[cpu]) {
			cgroups = cgroups ? cgroups : find_unsampled(split, room);
			add_unsampled(split, cpu, (double)room[cpu], cgroups);
		}
		log_runs(split, cpu);
	}
	vec_free(&stays);
}
