#include "report/waiting/quota.h"

#include <math.h>

#include "lib/clock.h"
#include "report/sources/cgroups.h"
#include "report/sources/cpu_time.h"

#define SKEW_PARTS 1000

struct throttling {
	const struct live_cgroup *owner; /* of the quota; NULL if none is in view */
	const struct live_cgroup *group; /* whose counter `ns` is */
	uint64_t ns;			 /* summed over the CPUs */
};

/* Of the quotas above a thread, the one that throttled most, or else the nearest. */
static struct throttling find_throttling(const struct account *account, const char *path)
{
	const struct live_cgroup *first = cgroups_find(account, path);
	struct throttling own = { 0 }, local = { 0 };

	for (const struct live_cgroup *cgroup = first ? first : cgroups_find_above(account, path);
	     cgroup; cgroup = cgroups_find(account, cgroup->parent)) {
		const uint64_t ns = cgroup->gains[CGROUP_THROTTLED_NS];

		if (ns > own.ns ||
		    (first && !own.owner && cgroup->latest.quota_us != CGROUP_ABSENT))
			own = (struct throttling){ cgroup, cgroup, ns };
		if (!local.ns)
			local = (struct throttling){ NULL, cgroup,
						     cgroup->gains[CGROUP_LOCAL_THROTTLED_NS] };
	}
	/* Throttling that no counter in view explains is from above the cgroup namespace. */
	local.owner = 2 * own.ns >= local.ns ? own.owner : NULL;
	return local.ns > own.ns ? local : own;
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

bool quota_is_of_old_cgroup(const struct split *split, const struct thread_step *step)
{
	return step->old_cgroup && !step->traced &&
	       !find_throttling(split->account, step->reading->cgroup).ns;
}

static const char *throttled_in(const struct split *split, const struct thread_step *step)
{
	return quota_is_of_old_cgroup(split, step) ? step->old_cgroup : step->reading->cgroup;
}

uint32_t quota_holder(struct split *split, struct quotas *quotas, const struct thread_step *step)
{
	const struct live_cgroup *owner =
		find_throttling(split->account, throttled_in(split, step)).owner;

	return owner ? log_owner(split, quotas, owner) : 0;
}

/* A quota holds neither real-time nor deadline tasks. */
static struct throttling throttling_of(const struct split *split, const struct stay *stay)
{
	const struct thread_step *step = &split->steps->at[stay->step];

	return find_throttling(split->account, policy_is_real_time(step->reading->policy)
						       ? NULL
						       : throttled_in(split, step));
}

static uint64_t key_of(const struct live_cgroup *group, uint32_t cpu)
{
	return (uint64_t)(uintptr_t)group * MAX_CPUS + cpu;
}

void quota_add_stay(const struct split *split, struct quotas *quotas, const struct stay *stay)
{
	const struct throttling throttling = throttling_of(split, stay);
	const uint64_t key = key_of(throttling.group, stay->cpu);
	const size_t us = (size_t)(stay->ns / NS_PER_US), longest = map_get(&quotas->longest, key);

	if (!throttling.ns || us <= longest)
		return;
	map_put(&quotas->longest, key, us);
	map_put(&quotas->waited, (uintptr_t)throttling.group,
		map_get(&quotas->waited, (uintptr_t)throttling.group) + us - longest);
}

/* The kernel sums throttled time over the CPUs. Each gets a share, as its threads waited. */
uint64_t quota_part(const struct split *split, const struct quotas *quotas, const struct stay *stay)
{
	const struct throttling throttling = throttling_of(split, stay);
	const size_t all_us = map_get(&quotas->waited, (uintptr_t)throttling.group);
	const size_t here_us = map_get(&quotas->longest, key_of(throttling.group, stay->cpu));

	if (!throttling.ns || !all_us)
		return 0;
	return (uint64_t)fmin((double)stay->ns,
			      (double)throttling.ns * (double)here_us / (double)all_us);
}

uint64_t quota_most(const struct split *split, const struct stay *stay)
{
	return throttling_of(split, stay).ns;
}

/* The waiting there that no sampled thread has, unless it is so little that it may be skew. */
static double rest_on(const struct split *split, const struct live_cgroup *cgroup, uint32_t cpu)
{
	const uint64_t ns = cgroup_may_use(cgroup, cpu) ? split_cpu_rest(&split->cpus.at[cpu]) : 0;

	return ns > split->interval->elapsed / SKEW_PARTS ? (double)ns : 0;
}

static void spread_throttling(struct split *split, struct quotas *quotas,
			      const struct live_cgroup *cgroup)
{
	const double throttled_ns = (double)cgroup->gains[CGROUP_THROTTLED_NS];
	const double left_ns = fmax(
		throttled_ns - (double)map_get(&quotas->waited, (uintptr_t)cgroup) * NS_PER_US, 0);
	const double elapsed = (double)MAX(split->interval->elapsed, 1);
	struct logged_party victim = { party_of_cgroup(cgroup->latest.path) };
	struct logged_part part = { .cause = CAUSE_QUOTA };
	double all_ns = 0;

	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++)
		all_ns += rest_on(split, cgroup, cpu);
	if (!(all_ns > 0))
		return;
	victim.party.in_workload = cgroup_has_workload(split, cgroup->latest.path);
	part.victim = wait_log_add_party(&split->log, victim);
	part.holder = log_owner(split, quotas, cgroup);
	for (uint32_t cpu = 0; cpu < split->cpus.len; cpu++) {
		const struct cpu_use use = cpu_time_latest(split->account, cpu);
		const double rest_ns = rest_on(split, cgroup, cpu);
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
