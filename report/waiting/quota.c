#include "report/waiting/quota.h"

#include <math.h>

#include "lib/clock.h"
#include "parse/cgroup_path.h"
#include "report/sources/cgroups.h"
#include "report/sources/cpu_time.h"

#define SKEW_PARTS 1000
/* Usage and run time are read at different moments, so they may differ by this part. */
#define USAGE_SKEW_PARTS 10

/* The thread's cgroup, or the nearest above it that was sampled; and then each one above that. */
#define for_each_cgroup_above(cgroup, account, path)                                         \
	for (const struct live_cgroup *cgroup = cgroups_find_nearest(account, path); cgroup; \
	     cgroup = cgroups_find(account, cgroup->parent))

/* By its own quota, or with cpu.stat.local by any above it too. It is summed over the CPUs. */
static uint64_t held_ns(const struct live_cgroup *cgroup)
{
	return MAX(cgroup->gains[CGROUP_THROTTLED_NS], cgroup->gains[CGROUP_LOCAL_THROTTLED_NS]);
}

/* The most that the quotas above a cgroup can have held one of its threads for. */
static uint64_t most_held_ns(const struct account *account, const char *path)
{
	uint64_t sum_ns = 0, most_ns = 0;

	for_each_cgroup_above(cgroup, account, path) {
		sum_ns += cgroup->gains[CGROUP_THROTTLED_NS];
		most_ns = MAX(most_ns, held_ns(cgroup));
	}
	return MAX(sum_ns, most_ns);
}

/* A throttle ends with its period, unless the cgroup has a debt, which counts as more throttles. */
static bool can_hold_for(const struct live_cgroup *cgroup, uint64_t ns)
{
	return cgroup->latest.quota_us != CGROUP_ABSENT &&
	       ns / (cgroup->gains[CGROUP_NR_THROTTLED] + 1) <= cgroup->last_period_ns;
}

/* As the cause of a wait that has been open for so long. */
static bool is_likelier(const struct live_cgroup *a, const struct live_cgroup *b, uint64_t open_ns)
{
	if (can_hold_for(a, open_ns) != can_hold_for(b, open_ns))
		return can_hold_for(a, open_ns);
	if (a->gains[CGROUP_THROTTLED_NS] != b->gains[CGROUP_THROTTLED_NS])
		return a->gains[CGROUP_THROTTLED_NS] > b->gains[CGROUP_THROTTLED_NS];
	if (a->hits_quota != b->hits_quota)
		return a->hits_quota;
	return cgroup_quota_cpus(&a->latest) < cgroup_quota_cpus(&b->latest);
}

/* The owner of a throttle that the kernel has yet to count; NULL if it is out of view. */
static const struct live_cgroup *likeliest_owner(const struct account *account, const char *path,
						 uint64_t open_ns)
{
	const uint64_t most_ns = most_held_ns(account, path);
	const bool was_sampled = cgroups_find(account, path);
	const struct live_cgroup *owner = NULL;
	uint64_t sum_ns = 0;

	for_each_cgroup_above(cgroup, account, path) {
		/* A cgroup that was too brief to be sampled may have had a quota of its own. */
		const bool is_possible = cgroup->gains[CGROUP_THROTTLED_NS] ||
					 (was_sampled && cgroup->latest.quota_us != CGROUP_ABSENT);

		sum_ns += cgroup->gains[CGROUP_THROTTLED_NS];
		if (is_possible && (!owner || is_likelier(cgroup, owner, open_ns)))
			owner = cgroup;
	}
	/* One throttle can end between two cgroups' readings. More is from above the cgroup
	 * namespace. */
	return 2 * sum_ns >= most_ns || (owner && owner->hits_quota && can_hold_for(owner, most_ns))
		       ? owner
		       : NULL;
}

static uint32_t log_owner(struct split *split, struct quotas *quotas,
			  const struct live_cgroup *owner)
{
	const struct cgroup_reading *latest = &owner->latest;
	struct party party;

	if (!map_get(&quotas->logged, (uintptr_t)latest->path)) {
		party = party_of_cgroup(latest->path);
		party.runtime_ns = owner->last_quota_ns;
		party.period_ns = owner->last_period_ns;
		map_put(&quotas->logged, (uintptr_t)latest->path,
			wait_log_add_party(&split->log, (struct logged_party){ party }));
	}
	return (uint32_t)map_get(&quotas->logged, (uintptr_t)latest->path);
}

/* Sampling does not show when it changed cgroup. True if only the old one is known to have held it.
 */
static bool is_of_old_cgroup(const struct split *split, const struct thread_step *step)
{
	return step->old_cgroup && !step->traced &&
	       most_held_ns(split->account, step->old_cgroup) &&
	       !most_held_ns(split->account, step->reading->cgroup);
}

/* NULL for a real-time or deadline task, which no quota holds. A trace knows if it was one then. */
static const char *throttled_in(const struct split *split, const struct thread_step *step)
{
	if (!step->traced && policy_is_real_time(step->reading->policy))
		return NULL;
	return is_of_old_cgroup(split, step) ? step->old_cgroup : step->reading->cgroup;
}

static uint64_t key_of(const struct live_cgroup *cgroup, uint32_t cpu)
{
	return (uint64_t)(uintptr_t)cgroup * MAX_CPUS + cpu;
}

void quota_add_stay(const struct split *split, struct quotas *quotas, const struct stay *stay)
{
	const char *path = throttled_in(split, &split->steps->at[stay->step]);
	const size_t us = (size_t)(stay->ns / NS_PER_US);

	for_each_cgroup_above(cgroup, split->account, path) {
		const size_t longest = map_get(&quotas->longest, key_of(cgroup, stay->cpu));

		if (!held_ns(cgroup) || us <= longest)
			continue;
		map_put(&quotas->longest, key_of(cgroup, stay->cpu), us);
		map_put(&quotas->waited, (uintptr_t)cgroup,
			map_get(&quotas->waited, (uintptr_t)cgroup) + us - longest);
	}
}

/* The kernel sums a cgroup's time over the CPUs. Each gets a share, as its threads waited. */
static double share_of_cpu(const struct quotas *quotas, const struct live_cgroup *cgroup,
			   uint32_t cpu)
{
	const size_t all_us = map_get(&quotas->waited, (uintptr_t)cgroup);

	return (double)map_get(&quotas->longest, key_of(cgroup, cpu)) / (double)MAX(all_us, 1);
}

uint64_t quota_part(const struct split *split, const struct quotas *quotas, const struct stay *stay)
{
	const struct thread_step *step = &split->steps->at[stay->step];
	const char *path = throttled_in(split, step);
	double ns = 0;

	for_each_cgroup_above(cgroup, split->account, path) {
		ns = fmax(ns, (double)held_ns(cgroup) * share_of_cpu(quotas, cgroup, stay->cpu));
		if (cgroup->hits_quota && can_hold_for(cgroup, step->open_ns))
			ns = fmax(ns, (double)step->open_ns);
	}
	return (uint64_t)fmin((double)stay->ns, ns);
}

uint64_t quota_most(const struct split *split, const struct thread_step *step)
{
	return most_held_ns(split->account, throttled_in(split, step));
}

bool quota_is_unread(const struct split *split, const struct thread_step *step)
{
	if (!sample_cgroups(split->interval->after)->behind)
		return false;
	for_each_cgroup_above(cgroup, split->account, throttled_in(split, step))
		if (cgroup->hits_quota && cgroup->latest.quota_us != CGROUP_ABSENT &&
		    !cgroup->gains[CGROUP_USAGE_NS])
			return true;
	return false;
}

static void book_part(struct split *split, const struct thread_step *step, struct logged_part part)
{
	if (is_of_old_cgroup(split, step))
		split_book_in_old_cgroup(split, step, part);
	else
		split_book_part(split, step, part);
}

void quota_book(struct split *split, struct quotas *quotas, const struct thread_step *step,
		struct logged_part part)
{
	const char *path = throttled_in(split, step);
	const struct live_cgroup *likeliest;
	uint64_t left_ns = part.ns;

	for_each_cgroup_above(cgroup, split->account, path) {
		const double throttled_ns = (double)cgroup->gains[CGROUP_THROTTLED_NS];

		part.ns = (uint64_t)fmin((double)left_ns,
					 throttled_ns * share_of_cpu(quotas, cgroup, part.cpu));
		part.holder = part.ns ? log_owner(split, quotas, cgroup) : 0;
		book_part(split, step, part);
		left_ns -= part.ns;
	}
	if (!left_ns)
		return;
	likeliest = likeliest_owner(split->account, path, step->open_ns);
	part.ns = left_ns;
	part.holder = likeliest ? log_owner(split, quotas, likeliest) : 0;
	book_part(split, step, part);
}

/* False if its sampled threads ran for about all the time that it used, or if that may be of other
 * intervals. */
static bool has_unsampled_tasks(const struct split *split, const struct live_cgroup *cgroup)
{
	const uint64_t usage_ns = cgroup->gains[CGROUP_USAGE_NS];
	uint64_t ran_ns = 0;

	vec_for_each(step, split->steps)
		if (step->reading->cgroup &&
		    cgroup_is_within(step->reading->cgroup, cgroup->latest.path))
			ran_ns += step->ran_ns;
	return !split_lacks_cgroups(split) &&
	       (!ran_ns || ran_ns + usage_ns / USAGE_SKEW_PARTS < usage_ns);
}

/* Where a quota may have held tasks that were not sampled. */
struct throttled_cpus {
	const struct quotas *quotas;
	const struct live_cgroup *cgroup;
	bool is_anywhere; /* that it may use; else only where its sampled threads waited */
};

/* The waiting there that no sampled thread has, unless it is so little that it may be skew. */
static double rest_on(const struct split *split, const struct throttled_cpus *where, uint32_t cpu)
{
	const bool was_there = where->is_anywhere ? cgroup_may_use(where->cgroup, cpu)
						  : map_get(&where->quotas->longest,
							    key_of(where->cgroup, cpu)) > 0;
	const uint64_t ns = was_there ? split_cpu_rest(&split->cpus.at[cpu]) : 0;

	return ns > split->interval->elapsed / SKEW_PARTS ? (double)ns : 0;
}

static void spread_throttling(struct split *split, struct quotas *quotas,
			      const struct live_cgroup *cgroup)
{
	const double throttled_ns = (double)cgroup->gains[CGROUP_THROTTLED_NS];
	const double left_ns = fmax(
		throttled_ns - (double)map_get(&quotas->waited, (uintptr_t)cgroup) * NS_PER_US, 0);
	const double elapsed = (double)MAX(split->interval->elapsed, 1);
	const struct throttled_cpus where = { quotas, cgroup, has_unsampled_tasks(split, cgroup) };
	struct logged_party victim = { party_of_cgroup(cgroup->latest.path) };
	struct logged_part part = { .cause = CAUSE_QUOTA };
	double all_ns = 0;

	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++)
		all_ns += rest_on(split, &where, cpu);
	if (!(all_ns > 0))
		return;
	victim.party.in_workload = cgroup_has_workload(split, cgroup->latest.path);
	part.victim = wait_log_add_party(&split->log, victim);
	part.holder = log_owner(split, quotas, cgroup);
	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++) {
		const struct cpu_use use = cpu_time_latest(split->account, cpu);
		const double rest_ns = rest_on(split, &where, cpu);
		const double held_ns = fmin(left_ns * rest_ns / all_ns, rest_ns);
		const double idle_ns = use.tick_ns ? fmax(elapsed - (double)use.busy_ns, 0) : 0;

		/* One task was held. Any others that waited while the CPU idled were held too. */
		part.ns = (uint64_t)(held_ns +
				     (rest_ns - held_ns) *
					     fmin(throttled_ns * rest_ns / all_ns, idle_ns) /
					     elapsed);
		part.cpu = (uint16_t)cpu;
		split->cpus.at[cpu].inferred[CAUSE_QUOTA] += part.ns;
		if (part.ns)
			wait_log_add_part(&split->log, part);
	}
}

void quota_infer_unsampled(struct split *split, struct quotas *quotas)
{
	/* Each costs a pass over the CPUs and the threads. */
	enum { MOST_CGROUPS = 64 };
	size_t count = 0;

	vec_for_each(path, cgroups_changed(split->account)) {
		const struct live_cgroup *cgroup = cgroups_find(split->account, *path);

		if (cgroup && cgroup->gains[CGROUP_THROTTLED_NS] && count++ < MOST_CGROUPS)
			spread_throttling(split, quotas, cgroup);
	}
}

void quotas_free(struct quotas *quotas)
{
	map_free(&quotas->logged);
	map_free(&quotas->longest);
	map_free(&quotas->waited);
}
