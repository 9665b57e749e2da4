#include <math.h>

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/findings/name_parties.h"
#include "report/findings/rule.h"
#include "report/sources/threads/threads.h"
#include "report/sources/threads/workload_waits.h"

#define LEAST_WAITING 0.05
#define LEAST_WAIT_A_RUN 0.2
#define LEAST_NEIGHBOUR_CPUS 0.2
#define LEAST_NEIGHBOUR_SHARE 0.25
/* A CPU is named if it has this share of the workload's waiting on the one with most. */
#define NAMED_SHARE 0.1
/* So is one that it may use, but that has this queue. */
#define NAMED_WAITING 0.25

static void explain(struct buf *out)
{
	buf_printf(out,
		   "The workload has %g tasks waiting on average, and waits for %g%% of the time "
		   "that it runs. On the CPUs where it waits, "
		   "other tasks use %g CPUs, and do %g%% of the work. It needs a workload: a "
		   "command, -p or --cgroup.",
		   LEAST_WAITING, 100 * LEAST_WAIT_A_RUN, LEAST_NEIGHBOUR_CPUS,
		   100 * LEAST_NEIGHBOUR_SHARE);
}

struct contest {
	struct cpu_group cpus;
	struct party_tally waiters;
	double ran_ns, wait_ns;		       /* the workload's */
	struct party_tally processes, cgroups; /* the neighbours */
	double neighbours_ns;
};

static double workload_wait_ns(const struct cpu_activity *cpu)
{
	double wait_ns = 0;

	cpu_for_each_task(task, cpu) wait_ns += task->in_workload ? task->wait_ns : 0;
	return wait_ns;
}

static void find_cpus(const struct rule_input *input, struct cpu_group *cpus)
{
	AUTO_CPUSET struct cpuset allowed = { 0 };
	double most_ns = 0;

	vec_for_each(cpu, &input->cpus)
		most_ns = fmax(most_ns, workload_wait_ns(cpu));
	vec_for_each(task, &input->tasks)
		if (task->in_workload && task->cpu != NO_CPU &&
		    task->wait_ns > NAMED_SHARE * most_ns)
			cpuset_or(&allowed, &task->allowed->cpus);
	vec_for_each(cpu, &input->cpus)
		if (workload_wait_ns(cpu) > NAMED_SHARE * most_ns ||
		    (cpuset_has(&allowed, cpu->cpu) && cpu->waiting >= NAMED_WAITING))
			cpu_group_add(cpus, cpu);
}

/* Naming the root, or a cgroup that the workload shares, would say nothing. */
static bool is_apart(const struct rule_input *input, const char *path)
{
	vec_for_each(cgroup, &input->cgroups)
		if (cgroup->latest.path == path)
			return path[1] && !cgroup->has_workload;
	return false;
}

static void add_sampled(const struct rule_input *input, struct contest *contest)
{
	vec_for_each(task, &input->tasks) {
		if (!task_is_on(task, &contest->cpus.set) || task->is_recorder)
			continue;
		if (task->in_workload) {
			contest->ran_ns += task->ran_ns;
			contest->wait_ns += task->wait_ns;
			party_tally_add(&contest->waiters, task->number,
					party_of_thread(task, task_own_wait_ns(task)));
			continue;
		}
		contest->neighbours_ns += task->ran_ns;
		party_tally_add(&contest->processes, task->process_key,
				party_of_process(task, task->ran_ns));
		if (task->cgroup)
			party_tally_add(&contest->cgroups, (uintptr_t)task->cgroup,
					(struct party){ PARTY_CGROUP, .cgroup = task->cgroup,
							.amount = task->ran_ns });
	}
}

/*
 * Tasks too short to be sampled show only in their cgroup's usage, which is not split by CPU. A
 * cgroup gets what cannot have run in the other CPUs' unsampled time.
 */
static void add_unsampled(const struct rule_input *input, struct contest *contest)
{
	double here_ns = 0, elsewhere_ns = 0;

	vec_for_each(cpu, &input->cpus)
		*(cpuset_has(&contest->cpus.set, cpu->cpu) ? &here_ns : &elsewhere_ns) +=
			cpu->busy * rule_input_ns(input) - cpu->sampled_ns;
	vec_for_each(cgroup, &input->cgroups) {
		const struct span *allowed = cgroup->latest.allowed;
		const bool is_confined =
			allowed && cpuset_subset(&allowed->cpus, &contest->cpus.set);
		const double ran_ns = fmin(
			cgroup->unsampled_ns - (is_confined ? 0 : fmax(elsewhere_ns, 0)), here_ns);

		if (!(ran_ns > 0) || !cgroup->latest.path[1] || cgroup->has_workload ||
		    (!is_confined && !cpuset_empty(&input->view->query->cpus)))
			continue;
		contest->neighbours_ns += ran_ns;
		party_tally_add(&contest->cgroups, (uintptr_t)cgroup->latest.path,
				(struct party){ PARTY_CGROUP, .cgroup = cgroup->latest.path,
						.amount = ran_ns });
	}
}

static void put_workload_tail(struct buf *out, const struct rule_input *input)
{
	const struct selection selection = view_selection(input->view);
	AUTO_HISTOGRAM struct histogram waits = { 0 };

	workload_add_histogram(&waits, &selection);
	put_tail(out, "; ", input, &waits);
}

static void name_victims(const struct rule_input *input, struct contest *contest,
			 struct finding *finding)
{
	const struct selection selection = view_selection(input->view);
	const char *cgroup = selection_workload_cgroup(&selection);
	size_t named;

	if (cgroup) {
		*vec_add(&finding->victims) = party_of_cgroup(cgroup, contest->wait_ns, true);
		put_parties(&finding->evidence, &finding->victims, 1, 0);
	} else {
		buf_puts(&finding->evidence, "The workload");
	}
	buf_printf(&finding->evidence, " waited %s on ", human_time(contest->wait_ns).text);
	cpuset_put_phrase(&finding->evidence, &contest->cpus.set);
	buf_printf(&finding->evidence, ", and ran %s there", human_time(contest->ran_ns).text);
	put_workload_tail(&finding->evidence, input);
	buf_puts(&finding->evidence, ". Waiting most: ");
	named = party_tally_take(&contest->waiters, PARTIES_NAMED, &finding->victims);
	put_parties(&finding->evidence, &finding->victims, named, 0);
	buf_putc(&finding->evidence, '.');
}

static void name_culprits(const struct rule_input *input, struct contest *contest,
			  struct finding *finding)
{
	AUTO_BUF struct buf who = { 0 };
	struct parties cgroups = { 0 };
	size_t named;

	party_tally_take(&contest->cgroups, PARTIES_NAMED - 1, &cgroups);
	vec_for_each(cgroup, &cgroups) {
		if (!is_apart(input, cgroup->cgroup))
			break;
		*vec_add(&finding->culprits) =
			party_of_cgroup(cgroup->cgroup, cgroup->amount, false);
	}
	vec_free(&cgroups);
	put_parties(&who, &finding->culprits, finding->culprits.len, 0);
	named = contest->processes.total >= contest->neighbours_ns / 4
			? party_tally_take(&contest->processes, who.len ? 1 : PARTIES_NAMED,
					   &finding->culprits)
			: 0;
	finding->advice =
		who.len ? "Raise the workload's cpu.weight, or give them separate cpusets."
			: "Move one of them with taskset, or renice the other.";
	if (who.len && named) {
		buf_puts(&who, " (");
		put_parties(&who, &finding->culprits, named, 0);
		buf_putc(&who, ')');
	} else {
		put_parties(&who, &finding->culprits, named, 0);
	}
	finding_conclude(finding, BASIS_MEASURED, finding->advice,
			 "other tasks did %s of the work there, chiefly %s.",
			 human_percent(100 * contest->neighbours_ns /
				       (contest->neighbours_ns + contest->ran_ns))
				 .text,
			 who.len ? buf_str(&who) : "ones too short to be sampled");
}

static bool is_noisy(const struct rule_input *input, const struct contest *contest)
{
	const double busy_ns = fmax(contest->cpus.busy * rule_input_ns(input),
				    contest->neighbours_ns + contest->ran_ns);

	return contest->wait_ns >= LEAST_WAITING * rule_input_ns(input) &&
	       contest->wait_ns >= LEAST_WAIT_A_RUN * contest->ran_ns &&
	       contest->neighbours_ns >= LEAST_NEIGHBOUR_CPUS * rule_input_ns(input) &&
	       contest->neighbours_ns >= LEAST_NEIGHBOUR_SHARE * busy_ns;
}

static bool check(const struct rule_input *input, struct finding *finding)
{
	struct contest contest = { 0 };
	bool found;

	find_cpus(input, &contest.cpus);
	if (!contest.cpus.cpus.len)
		return false;
	add_sampled(input, &contest);
	add_unsampled(input, &contest);
	found = is_noisy(input, &contest);
	if (found) {
		cpuset_copy(&finding->cpus, &contest.cpus.set);
		finding->stake_ns = contest.wait_ns;
		finding->explained_ns = contest.cpus.wait_ns;
		name_victims(input, &contest, finding);
		name_culprits(input, &contest, finding);
	}
	cpu_group_free(&contest.cpus);
	party_tally_free(&contest.waiters);
	party_tally_free(&contest.processes);
	party_tally_free(&contest.cgroups);
	return found;
}

const struct rule noisy_neighbour_rule = {
	.code = "noisy-neighbour",
	.summary = "The workload waits where another cgroup or process runs.",
	.explain = explain,
	.false_alarms = "The neighbour may be working for the workload, as a database does for its "
			"benchmark. Sampling gives each "
			"thread one CPU, so it shows that they shared CPUs, and not that they met.",
	.needs_threads = true,
	.check = check,
};
