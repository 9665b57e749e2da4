#include "report/findings/remedies/placement.h"

#include "parse/cgroup_path.h"
#include "parse/sources/topology.h"
#include "report/findings/remedies/cgroup_commands.h"
#include "report/findings/remedies/task_commands.h"

#define LIST_WIDTH 20
#define MOST_NAMED 2
/* So many of the parties that waited are changed, if they have this share of what the first has. */
#define MOST_CHANGED 16
#define LEAST_SHARE 0.1

void find_cpus_with_room(const struct rule_input *input, const struct cpuset *cpus,
			 enum room_kind kind, struct cpuset *room)
{
	const struct span *partition =
		hierarchy_partition(&input->view->account->hierarchy, cpuset_next(cpus, 0));
	struct machine_input machine;

	machine_input_open(&machine, input->view);
	vec_for_each(cpu, &machine.input.cpus) {
		const bool is_near =
			kind != ROOM_NEAR || !partition || cpuset_has(&partition->cpus, cpu->cpu);

		if (is_near && !cpuset_has(cpus, cpu->cpu) &&
		    cpu_is_set_apart(input, cpu) == (kind == ROOM_ISOLATED) &&
		    (kind == ROOM_HOUSEKEEPING || cpu->busy <= ROOM_MOST_BUSY))
			cpuset_add(room, cpu->cpu);
	}
	machine_input_close(&machine);
}

/* The innermost cgroup above the task whose CPUs are known; NULL if there is none. */
static const struct live_cgroup *cpuset_of(const struct account *account, const struct party *task)
{
	const bool has_own_tree = cgroups_are_v1(account) && !account->info->is_before_0_3;
	const struct live_cgroup *cgroup = has_own_tree
						   ? cgroups_find(account, task->cpuset)
						   : cgroups_find_nearest(account, task->cgroup);

	while (cgroup && !cgroup->latest.allowed && !has_own_tree)
		cgroup = cgroups_find(account, cgroup->parent);
	return cgroup && cgroup->latest.allowed ? cgroup : NULL;
}

/* By its own cpuset.cpus. It may also lack them only because its parent does. */
static bool bars(const struct account *account, const struct live_cgroup *cgroup,
		 const struct cpuset *cpus)
{
	const struct live_cgroup *parent = cgroups_find(account, cgroup->parent);
	const struct span *allowed = cgroup->latest.allowed;

	return parent && allowed && !cpuset_subset(cpus, &allowed->cpus) &&
	       (cgroup->latest.flags & (CGROUP_SETS_CPUS | CGROUP_IS_V1) ||
		allowed != parent->latest.allowed);
}

const char *confining_cpuset(const struct account *account, const struct party *party,
			     const struct cpuset *cpus)
{
	const struct live_cgroup *cgroup = cpuset_of(account, party);

	/* Of a cpuset that is not in the CPU controller's tree, only the path is recorded. */
	if (!cgroup)
		return party->cpuset;
	while (cgroup && !bars(account, cgroup, cpus))
		cgroup = cgroups_find(account, cgroup->parent);
	return cgroup ? cgroup->latest.path : NULL;
}

/* True if its affinity may bar CPUs that its cpuset has. */
static bool has_affinity(const struct account *account, const struct party *party)
{
	const struct live_cgroup *cgroup = cpuset_of(account, party);

	return !cgroup || !party->allowed ||
	       !cpuset_subset(&cgroup->latest.allowed->cpus, &party->allowed->cpus);
}

static void put_confiner(struct buf *out, const struct account *account, const struct party *party,
			 const struct cpuset *cpus)
{
	const char *path = confining_cpuset(account, party, cpus);
	const struct live_cgroup *cgroup = cgroups_find(account, path);
	const struct span *allowed =
		cgroup && cgroup->latest.allowed ? cgroup->latest.allowed : party->allowed;

	if (path)
		buf_printf(out, "the cpuset of %s (", party_of_cgroup(path).name);
	else
		buf_printf(out, "the affinity of %s (", party_process_name(party));
	cpuset_put_short(out, &allowed->cpus, LIST_WIDTH);
	buf_putc(out, ')');
}

static bool is_minor(const struct party *party, const struct parties *ranked)
{
	return party->amount < LEAST_SHARE * ranked->at->amount;
}

void put_confinement(struct buf *out, const struct account *account, const struct parties *parties,
		     const struct cpuset *cpus)
{
	AUTO_BUF struct buf all = { 0 }, one = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < MIN(parties->len, MOST_CHANGED) && count < MOST_NAMED; i++) {
		const struct party *party = &parties->at[i];

		if (!party->allowed || is_minor(party, parties) ||
		    cpuset_subset(cpus, &party->allowed->cpus))
			continue;
		one.len = 0;
		put_confiner(&one, account, party, cpus);
		if (!strstr(buf_str(&all), buf_str(&one)))
			buf_printf(&all, "%s%s", count++ ? " and " : "", buf_str(&one));
	}
	buf_puts(out, count ? buf_str(&all) : "their affinity");
}

/* From the top, as a child has only what its parent has. */
static void widen_cpusets(struct remedy *remedy, const struct account *account,
			  const struct live_cgroup *cgroup, const struct cpuset *cpus)
{
	AUTO_CPUSET struct cpuset all = { 0 };

	if (!cgroup)
		return;
	widen_cpusets(remedy, account, cgroups_find(account, cgroup->parent), cpus);
	if (!bars(account, cgroup, cpus))
		return;
	cpuset_copy(&all, &cgroup->latest.allowed->cpus);
	cpuset_or(&all, cpus);
	command_set_cpus(remedy, account, cgroup->latest.path, &all);
}

/* A partition's CPUs are its own, and the root's in view are a container's. */
static bool can_widen(const struct account *account, const struct live_cgroup *cgroup,
		      const struct cpuset *cpus)
{
	for (; cgroup; cgroup = cgroups_find(account, cgroup->parent))
		if (cgroup->latest.allowed && !cpuset_subset(cpus, &cgroup->latest.allowed->cpus) &&
		    (!cgroup->parent || cgroup->latest.flags & CGROUP_IS_PARTITION))
			return false;
	return true;
}

/* Its workqueue decides where a worker runs, and taskset is refused. */
static bool is_worker(const struct party *party)
{
	return party->of_kernel && substr_starts(substr_of(party->name), "kworker/");
}

static bool place(struct remedy *remedy, const struct account *account, const struct party *party,
		  const struct cpuset *cpus, bool keeps_own)
{
	const struct party now = party_now(account, party);
	const struct live_cgroup *cgroup = cpuset_of(account, &now);
	const size_t before = remedy->commands.len;
	AUTO_CPUSET struct cpuset wanted = { 0 };

	/* A deadline task must be allowed its whole root domain. */
	if (!now.allowed || is_per_cpu_kthread(&now) || is_worker(&now) ||
	    now.policy == POLICY_DEADLINE || !can_widen(account, cgroup, cpus))
		return false;
	cpuset_copy(&wanted, cpus);
	if (keeps_own)
		cpuset_or(&wanted, &now.allowed->cpus);
	if (cpuset_equal(&wanted, &now.allowed->cpus))
		return false;
	if (cgroup)
		widen_cpusets(remedy, account, cgroup, cpus);
	else if (now.cpuset)
		command_add_cpus(remedy, account, now.cpuset, cpus);
	if (keeps_own && !has_affinity(account, &now))
		return true;
	return (now.tid && command_taskset(remedy, account, &now, &wanted)) ||
	       remedy->commands.len > before;
}

bool command_allow(struct remedy *remedy, const struct account *account, const struct party *party,
		   const struct cpuset *cpus)
{
	return place(remedy, account, party, cpus, true);
}

bool command_move(struct remedy *remedy, const struct account *account, const struct party *party,
		  const struct cpuset *cpus)
{
	const struct party now = party_now(account, party);
	const struct live_cgroup *cgroup = cpuset_of(account, &now);
	AUTO_CPUSET struct cpuset within = { 0 };
	AUTO_FREE char *pid = NULL;

	if (!now.tid)
		return false;
	/* Where its cpuset has some of them, that can stay as it is. */
	cpuset_copy(&within, cpus);
	if (cgroup)
		cpuset_and(&within, &cgroup->latest.allowed->cpus);
	if (!cpuset_empty(&within))
		return place(remedy, account, party, &within, false);
	if (!now.pid || now.of_kernel || !cgroup || !cgroup->parent ||
	    can_widen(account, cgroup, cpus))
		return place(remedy, account, party, cpus, false);
	pid = xasprintf("%u", now.pid);
	command_write_cpuset(remedy, account, "/", "cgroup.procs", pid);
	return command_taskset(remedy, account, &now, cpus);
}

bool command_pin(struct remedy *remedy, const struct account *account, const struct party *thread,
		 uint32_t cpu)
{
	const struct live_cgroup *cgroup = cpuset_of(account, thread);
	AUTO_CPUSET struct cpuset one = { 0 };

	cpuset_add(&one, cpu);
	if (is_per_cpu_kthread(thread) || !can_widen(account, cgroup, &one))
		return false;
	widen_cpusets(remedy, account, cgroup, &one);
	remedy_add_command(remedy, "taskset -pc %u %u", cpu, thread->tid);
	return true;
}

bool command_move_interrupt(struct remedy *remedy, const struct party *interrupt,
			    const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	if (interrupt->kind != PARTY_INTERRUPT || !substr_all_digits(substr_of(interrupt->name)) ||
	    cpuset_empty(cpus) ||
	    interrupt_kind_of(&(struct interrupt){ interrupt->name, interrupt->description }) !=
		    INTERRUPT_DEVICE)
		return false;
	cpuset_put_list(&list, cpus);
	remedy_add_command(remedy, "echo %s > /proc/irq/%s/smp_affinity_list", buf_str(&list),
			   interrupt->name);
	return true;
}

void advise_allowing(struct remedy *remedy, const struct account *account,
		     const struct parties *parties, const struct cpuset *idle)
{
	const struct party first = party_now(account, parties->at);
	AUTO_CPUSET struct cpuset usable = { 0 };
	const struct cpuset *cpus = &usable;
	AUTO_BUF struct buf phrase = { 0 };
	bool changed = false;

	cpuset_copy(&usable, idle);
	cpuset_remove(&usable, &run_topology(account->info)->lists[LIST_NOHZ_FULL]);
	if (cpuset_empty(&usable)) {
		remedy_advise(remedy,
			      "No setting would help: the idle CPUs are kept apart by nohz_full.");
		return;
	}
	for (size_t i = 0; i < MIN(parties->len, MOST_CHANGED); i++)
		if (!is_minor(&parties->at[i], parties))
			changed |= command_allow(remedy, account, &parties->at[i], cpus);
	cpuset_put_phrase(&phrase, cpus);
	if (changed)
		remedy_advise(remedy, "Let them use %s too.", buf_str(&phrase));
	else if (is_per_cpu_kthread(&first))
		remedy_advise(remedy,
			      "No setting would help: a per-CPU kernel thread cannot be moved.");
	else if (!first.tid)
		remedy_advise(remedy, "They have exited; next time, let them use %s too.",
			      buf_str(&phrase));
	else if (first.allowed && cpuset_subset(cpus, &first.allowed->cpus))
		remedy_advise(remedy, "They may use those CPUs now.");
	else
		remedy_advise(remedy, "They need %s too, which no command here can give them.",
			      buf_str(&phrase));
}
