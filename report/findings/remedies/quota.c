#include "report/findings/remedies/quota.h"

#include <math.h>

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/findings/remedies/cgroup_commands.h"

/* A cgroup throttled in this share of all periods is always short of time, not in bursts. */
#define STEADY_SHARE 0.8
/* Threads that have this share of the waiting stand for all that waited. */
#define MOST_SEEN 0.8
/* A quota's remedy gives this much beyond the demand that was measured. */
#define HEADROOM 1.2

/* A cgroup's counters in the window, and its children's usage. */
struct usage {
	const char *path;
	uint64_t counters[NR_CGROUP_FIELDS];
	struct party_tally children;
};

static void add_usage(void *context, const struct cgroup *cgroup)
{
	struct usage *usage = context;
	const char *path = cgroup->latest->path;

	for (size_t i = 0; path == usage->path && i < NR_CGROUP_FIELDS; i++)
		usage->counters[i] += cgroup->counters[i];
	if (cgroup_parent_length(path) == strlen(usage->path) &&
	    cgroup_is_within(path, usage->path) && cgroup->counters[CGROUP_USAGE_NS])
		party_tally_add(&usage->children, party_of_cgroup(path),
				(double)cgroup->counters[CGROUP_USAGE_NS]);
}

static void name_spender(struct finding *finding, struct usage *usage)
{
	const double all_ns = fmax((double)usage->counters[CGROUP_USAGE_NS], usage->children.total);

	party_tally_rank(&usage->children);
	if (usage->children.all.len > 1)
		buf_printf(&finding->cause, " %s cgroups share it, and %s used %s.",
			   human_count(usage->children.all.len).text, usage->children.all.at->name,
			   human_percent(100 * usage->children.all.at->amount / all_ns).text);
}

/* In CPUs, in the periods in which it was throttled. An average would hide a burst. */
static double demand_when_throttled(const struct finding *finding, const struct waiters *waiters,
				    const struct usage *usage, const struct party *quota)
{
	const double throttles = (double)usage->counters[CGROUP_NR_THROTTLED];
	const double quota_ns = (double)quota->runtime_ns, period_ns = (double)quota->period_ns;
	/* The kernel sums this over the CPUs, each of which could have run a task meanwhile. */
	const double held_ns = (double)usage->counters[CGROUP_THROTTLED_NS] / throttles;
	const double wanted_ns = quota_ns + held_ns;
	double stall_ns = held_ns / cpuset_count(&finding->cpus);

	if (!(throttles > 0))
		return 0;
	if (waiters->victims.total < MOST_SEEN * waiters->ns)
		return wanted_ns / period_ns;
	/* A burst needs no more than the work that was done around it. */
	if (throttles * period_ns < STEADY_SHARE * (double)episodes_length(&waiters->episodes))
		return fmin(wanted_ns, waiters->ran_ns / (double)waiters->steps) / period_ns;
	/* It would have gone on at the rate at which it spent the quota. */
	stall_ns = fmax(stall_ns, waiters->victims.all.at->amount / throttles);
	return fmin(quota_ns / fmax(period_ns - stall_ns, 1), wanted_ns / period_ns);
}

/* With headroom, and rounded up to two digits or a twentieth of a CPU. */
static double size_for(double demand, double most)
{
	const double step = demand >= 10 ? 1 : demand >= 0.5 ? 0.1 : 0.05;

	return fmin(ceil(HEADROOM * demand / step - 1e-6) * step, most);
}

static double usable_cpus(const struct account *account, const struct live_cgroup *cgroup)
{
	for (; cgroup; cgroup = cgroups_find(account, cgroup->parent))
		if (cgroup->latest.allowed)
			return cgroup->latest.allowed->count;
	return cpuset_count(&account->hierarchy.listed);
}

/*
 * Any other quota above the victim would hold it next. They are raised from the top, as version 1
 * allows no child more than its parent.
 */
static void raise_quotas(struct remedy *remedy, const struct rule_input *input,
			 const struct live_cgroup *cgroup, const char *owner, double size)
{
	const struct selection selection = view_selection(input->view);
	const struct account *account = selection.account;
	const struct cgroup_reading *latest = cgroup ? &cgroup->latest : NULL;
	double own_size;

	if (!cgroup)
		return;
	raise_quotas(remedy, input, cgroups_find(account, cgroup->parent), owner, size);
	if (isnan(cgroup_quota_cpus(latest)))
		return;
	own_size = size_for(demand_of_cgroup(input->demands, &selection, latest->path),
			    usable_cpus(account, cgroup));
	own_size =
		cgroup_is_within(owner, latest->path) ? fmax(own_size, size) : fmin(own_size, size);
	if (own_size > cgroup_quota_cpus(latest))
		command_set_quota(
			remedy, account, cgroup,
			(uint64_t)fmin(round(own_size * (double)latest->period_us), 0x1p63));
}

void advise_on_quota(struct finding *finding, const struct rule_input *input,
		     const struct waiters *waiters, const char *path)
{
	const struct selection selection = view_selection(input->view);
	const struct live_cgroup *owner = cgroups_find(selection.account, path);
	const struct party *quota = waiters->holders.all.at;
	struct remedy *remedy = &finding->remedy;
	struct usage usage = { path };
	double demand, size;

	cgroups_visit(&selection, add_usage, &usage);
	name_spender(finding, &usage);
	demand = fmax(demand_of_cgroup(input->demands, &selection, path),
		      demand_when_throttled(finding, waiters, &usage, quota));
	demand = fmin(demand, usable_cpus(selection.account, owner));
	size = size_for(fmax(demand, (double)quota->runtime_ns / (double)quota->period_ns),
			usable_cpus(selection.account, owner));
	party_tally_free(&usage.children);
	if (!owner) {
		remedy_advise(remedy, "It has been removed; the next one needs %.3g CPUs.", size);
	} else if (isnan(cgroup_quota_cpus(&owner->latest))) {
		remedy_advise(remedy, "It has no quota now.");
	} else if (cgroup_quota_cpus(&owner->latest) >= size) {
		remedy_advise(remedy, "Its quota is now enough for the %.3g CPUs that it needs.",
			      size);
	} else {
		remedy_advise(remedy, "It needs a quota of %.3g CPU%s.", size,
			      size == 1 ? "" : "s");
		if (cgroup_container(path).is_of_pod)
			remedy_advise(remedy,
				      "To keep that, set limits.cpu to %.0fm in the pod's spec.",
				      1000 * size);
		raise_quotas(remedy, input, owner, path, size);
		vec_for_each(victim, &finding->victims)
			if (victim->cgroup && cgroup_is_within(victim->cgroup, path))
				raise_quotas(remedy, input,
					     cgroups_find(selection.account, victim->cgroup), path,
					     size);
	}
}

void advise_on_unseen_quota(struct finding *finding, const struct rule_input *input)
{
	const struct selection selection = view_selection(input->view);
	const uint64_t held_ns = cgroups_count(&selection, "/", CGROUP_LOCAL_THROTTLED_NS);
	const double size = size_for(demand_of_cgroup(input->demands, &selection, "/"),
				     cpuset_count(&selection.account->hierarchy.listed));

	if (!held_ns) {
		finding_conclude(finding, BASIS_MEASURED,
				 "Look for cpu.max above this cgroup, from the host, or in a "
				 "cgroup that was too brief to be sampled.",
				 "a quota that is not in view throttled them.");
		return;
	}
	finding_conclude(finding, BASIS_MEASURED, NULL,
			 "a quota above this container, which its cpu.stat.local shows held it for "
			 "%s.",
			 human_time((double)held_ns).text);
	remedy_advise(&finding->remedy, "No setting in here would help.");
	if (size > 0)
		remedy_advise(&finding->remedy, "From the host, give it %.3g CPUs.", size);
}
