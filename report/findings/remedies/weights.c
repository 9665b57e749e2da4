#include "report/findings/remedies/weights.h"

#include <math.h>

#include "report/findings/remedies/cgroup_commands.h"
#include "report/findings/remedies/contest.h"
#include "report/findings/remedies/placement.h"
#include "report/findings/remedies/real_time.h"
#include "report/findings/remedies/rivals.h"
#include "report/findings/remedies/task_commands.h"

/* A remedy leaves the holder this much CPU time for each unit of the victim's. */
#define TARGET_RATIO 0.2
/* A weight that cannot change by this factor is no remedy. */
#define LEAST_FACTOR 3
/* A victim gets at most so many times the weight of its holder. */
#define MOST_RAISED 10
/* So many holders are changed, if they have this share of the waiting. Else the victim is. */
#define MOST_HOLDERS 4
#define MOST_HOLDERS_TRIED 16 /* one command can cover several */
#define LEAST_COVERED 0.7
#define ENOUGH_COVERED 0.9
#define LEAST_SHARE 0.1 /* of any holder beyond those that are needed */
/* A victim that is runnable for less of its time than this mostly waits after it wakes. */
#define HUNGRY_SHARE 0.8
/* A mean wait of this length is several slices, which a weight does shorten. */
#define SEVERAL_SLICES_NS (12.0 * NS_PER_MS)
#define LEAST_NICE (-20)
#define MOST_NICE 19

static bool is_hungry(const struct waiters *waiters)
{
	return waiters->runnable_ns >= HUNGRY_SHARE * waiters->alive_ns;
}

/* Of 1, 2, 5, 10 and so on, the nearest that is no higher, or no lower. */
static double round_weight(double weight, bool up)
{
	static const double steps[] = {
		1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000
	};
	/* A ratio that was measured is a little off. */
	const double wanted = weight * (up ? 0.9 : 1.1);
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(steps) && (up ? steps[i] < wanted : steps[i + 1] <= wanted))
		i++;
	return steps[i];
}

/* Gives false if its weight cannot get far enough towards that one. */
static bool set_weight(struct remedy *remedy, const struct account *account,
		       const struct side *side, double weight)
{
	const double scale = NICE_0_WEIGHT / CGROUP_WEIGHT_DEFAULT, old = side->contender.weight;
	const bool up = weight > old;
	const double of_cgroup = round_weight(weight / scale, up);
	const int nice = (int)fmax(
		fmin(round(log(NICE_0_WEIGHT / weight) / log(NICE_FACTOR)), MOST_NICE), LEAST_NICE);
	const double reached = side->contender.cgroup ? scale * of_cgroup : weight_of_nice(nice);
	const struct party *task = &side->task;

	if ((up ? reached / old : old / reached) < LEAST_FACTOR)
		return false;
	if (side->contender.cgroup) {
		command_set_weight(remedy, account, side->contender.cgroup, (uint64_t)of_cgroup);
		return true;
	}
	if (side->contender.kind == CONTENDER_AUTOGROUP)
		return command_renice_autogroups(remedy, account, task, side->other_autogroup,
						 nice);
	if (!task->tid || task->of_kernel)
		return false;
	if (!side->contender.is_idle)
		return command_renice(remedy, account, task, nice);
	return command_chrt(remedy, account, task, "--other", 0) &&
	       (task->priority <= nice || command_renice(remedy, account, task, nice));
}

static bool set_idle(struct remedy *remedy, const struct account *account, const struct side *side)
{
	if (side->contender.is_idle || side->contender.kind == CONTENDER_AUTOGROUP)
		return false;
	if (!side->contender.cgroup)
		return side->task.tid && !side->task.of_kernel &&
		       command_chrt(remedy, account, &side->task, "--idle", 0);
	command_set_idle(remedy, account, side->contender.cgroup);
	return true;
}

/*
 * Under EEVDF, a task that wakes can wait for the end of the running one's slice, whatever their
 * weights. It is sure to preempt only what is idle.
 */
static bool needs_preemption(const struct account *account, const struct waiters *waiters)
{
	return kernel_version(account->info->kernel) >= KERNEL_VERSION(6, 6) &&
	       !is_hungry(waiters) && waiters->ns < SEVERAL_SLICES_NS * waiters->slices;
}

static double recorder_ns(const struct waiters *waiters)
{
	double ns = 0;

	vec_for_each(holder, &waiters->holders.all)
		ns += holder->is_recorder ? holder->amount : 0;
	return ns;
}

static bool change_holders(struct remedy *remedy, const struct account *account,
			   const struct waiters *waiters, bool to_idle)
{
	/* Where it cannot be made idle, only a far lower weight ends its slices sooner. */
	const double target = needs_preemption(account, waiters) ? TARGET_RATIO / 10 : TARGET_RATIO;
	const double others_ns = waiters->holders.total - recorder_ns(waiters);
	double covered = 0;
	bool needs_systemd = false;

	for (size_t i = 0; i < MIN(waiters->holders.all.len, MOST_HOLDERS_TRIED) &&
			   covered < ENOUGH_COVERED && remedy->commands.len <= MOST_HOLDERS;
	     i++) {
		struct contest contest = contest_of(account, waiters, &waiters->holders.all.at[i]);
		const struct side *holder = &contest.holder;
		const double share = holder->task.amount / others_ns;

		if (holder->task.is_recorder || (covered >= LEAST_COVERED && share < LEAST_SHARE))
			continue;
		needs_systemd |= prefer_unit(&contest);
		if (to_idle ? set_idle(remedy, account, holder)
			    : set_weight(remedy, account, holder,
					 holder->contender.weight * target /
						 fmax(contest.ratio, 1)))
			covered += share;
	}
	if (covered < LEAST_COVERED || remedy->commands.len > MOST_HOLDERS)
		remedy_drop_commands(remedy);
	if (!remedy->commands.len)
		return false;
	if (needs_systemd)
		remedy_advise(remedy,
			      "systemd can give its unit a weight, which then counts instead.");
	remedy_advise(remedy,
		      to_idle ? "Let %s holder run only when nothing else wants to."
			      : "Lower %s holder's weight.",
		      remedy->commands.len > 1 ? "each" : "the");
	remedy->is_of_weights = true;
	return true;
}

static bool make_holders_idle(struct remedy *remedy, const struct account *account,
			      const struct waiters *waiters)
{
	return change_holders(remedy, account, waiters, true);
}

static bool lower_holders(struct remedy *remedy, const struct account *account,
			  const struct waiters *waiters)
{
	return change_holders(remedy, account, waiters, false);
}

static bool raise_against(struct remedy *remedy, const struct waiters *waiters,
			  const struct contest *contest, bool has_rivals)
{
	const double most = MOST_RAISED * fmax(contest->holder.contender.weight, NICE_0_WEIGHT);
	const double enough =
		contest->victim.contender.weight * fmax(contest->ratio, 1) / TARGET_RATIO;
	/* With rivals, the ratio that was measured says little about the next one. */
	const double weight = has_rivals ? most : fmin(enough, most);
	bool raised = false;

	for (size_t i = 0; i < MIN(party_tally_count(&waiters->victims), MOST_HOLDERS); i++) {
		struct side side = { party_now(contest->account, &waiters->victims.all.at[i]) };

		side.contender = contender_of(contest->account, &side.task, &contest->holder.task);
		raised |= weight > side.contender.weight &&
			  set_weight(remedy, contest->account, &side,
				     is_hungry(waiters) || !side.contender.is_idle
					     ? fmax(weight, NICE_0_WEIGHT)
					     : NICE_0_WEIGHT);
	}
	return raised;
}

/* At each level where it competes with many holders or rivals. */
static bool raise_victims(struct remedy *remedy, const struct waiters *waiters,
			  const struct contest *first, const struct party_tally *rivals)
{
	struct contests others = { 0 };

	if (!raise_against(remedy, waiters, first, rivals->all.len))
		return false;
	find_other_contests(&others, first, waiters, rivals);
	vec_for_each(contest, &others)
		raise_against(remedy, waiters, contest, rivals->all.len);
	vec_free(&others);
	remedy_advise(remedy, "%s",
		      first->victim.contender.is_idle && !is_hungry(waiters)
			      ? "Make it compete like any other."
			      : "Raise the weight of what waits.");
	if (rivals->all.len)
		remedy_advise(remedy, "Other tasks would take the place of a lighter holder.");
	remedy->is_of_weights = true;
	return true;
}

static bool give_room(struct finding *finding, const struct rule_input *input,
		      const struct waiters *waiters)
{
	const struct party victim = party_now(input->view->account, waiters->victims.all.at);
	AUTO_CPUSET struct cpuset room = { 0 };

	find_cpus_with_room(input, &finding->cpus, ROOM_NEAR, &room);
	if (victim.allowed)
		cpuset_remove(&room, &victim.allowed->cpus);
	if (cpuset_empty(&room) ||
	    !command_allow(&finding->remedy, input->view->account, &victim, &room))
		return false;
	advise_allowing(&finding->remedy, input->view->account, &waiters->victims.all, &room);
	return true;
}

static void say_why_not(struct remedy *remedy, const struct contest *contest)
{
	const struct party *holder = &contest->holder.task;

	if (holder->of_kernel)
		remedy_advise(remedy, "No setting would help; perf top -C shows what that kernel "
				      "thread does.");
	else if (!holder->tid && !contest->holder.contender.cgroup)
		remedy_advise(
			remedy,
			run_has_all_tasks(contest->account->info)
				? "The holder has exited; next time, start it with a lower weight."
				: "Record with --tasks all for a command.");
	else
		remedy_advise(remedy, "No weight would help any more: they need more CPUs.");
}

static const struct party *first_holder(const struct waiters *waiters)
{
	const struct party *holder = waiters->holders.all.at;

	while (holder->is_recorder && holder < vec_last(&waiters->holders.all))
		holder++;
	return holder;
}

/* True if raising the first few raises most of them. */
static bool are_few(const struct waiters *waiters, const struct side *victim)
{
	const struct parties *all = &waiters->victims.all;
	double ns = 0;

	vec_for_each(other, all) {
		bool is_raised = false;

		for (size_t i = 0; i < MIN(all->len, MOST_HOLDERS); i++)
			is_raised |= other->pid == all->at[i].pid;
		ns += is_raised ? other->amount : 0;
	}
	return victim->contender.kind != CONTENDER_TASK ||
	       ns >= LEAST_COVERED * waiters->victims.total;
}

static bool change_weights(struct finding *finding, const struct rule_input *input,
			   const struct waiters *waiters, struct contest *first)
{
	const struct account *account = first->account;
	const bool is_demoted = LEAST_FACTOR * first->victim.contender.weight <=
				fmin(NICE_0_WEIGHT, first->holder.contender.weight);
	struct remedy *remedy = &finding->remedy;
	AUTO_TALLY struct party_tally rivals = { 0 };

	if (are_few(waiters, &first->victim))
		find_rivals(&rivals, finding, input, waiters, MOST_HOLDERS);
	if ((is_demoted || rivals.all.len) && raise_victims(remedy, waiters, first, &rivals))
		return true;
	prefer_unit(first);
	/* To make an outer cgroup idle is the last resort, as it has other tasks too. */
	if (needs_preemption(account, waiters) &&
	    ((!is_outer(&first->holder) && make_holders_idle(remedy, account, waiters)) ||
	     give_room(finding, input, waiters) || make_holders_idle(remedy, account, waiters)))
		return true;
	return lower_holders(remedy, account, waiters) ||
	       raise_victims(remedy, waiters, first, &rivals) || give_room(finding, input, waiters);
}

/* No weight makes a SCHED_BATCH task preempt when it wakes. */
static bool end_batch_policy(struct finding *finding, const struct waiters *waiters,
			     const struct contest *first)
{
	const struct party *victim = &first->victim.task;

	if (victim->policy != POLICY_BATCH || is_hungry(waiters))
		return false;
	buf_printf(&finding->cause,
		   " %s is itself SCHED_BATCH, which does not preempt when it wakes.",
		   party_process_name(victim));
	if (!victim->tid || !command_chrt(&finding->remedy, first->account, victim, "--other", 0))
		return false;
	remedy_advise(&finding->remedy, "Make %s a normal task.", party_process_name(victim));
	return true;
}

static void advise(struct finding *finding, const struct rule_input *input,
		   const struct waiters *waiters)
{
	struct contest first = contest_of(input->view->account, waiters, first_holder(waiters));
	struct remedy *remedy = &finding->remedy;
	bool has_remedy;

	put_contest(&finding->cause, &first);
	/* A weight would be at the workload's cost, and may undo its own remedy. */
	if (first.holder.task.in_workload && !first.victim.task.in_workload) {
		remedy_advise(remedy, "The holder is the workload, so that may be meant.");
		if (!give_room(finding, input, waiters) && first.victim.task.tid)
			remedy_advise(remedy, "'report -p %u' has a remedy for what waits.",
				      first.victim.task.pid);
		return;
	}
	has_remedy = change_weights(finding, input, waiters, &first);
	has_remedy |= end_batch_policy(finding, waiters, &first);
	if (!has_remedy)
		say_why_not(remedy, &first);
}

static void advise_on_fair_holders(struct finding *finding, const struct rule_input *input,
				   const struct waiters *waiters)
{
	const struct run_info *info = input->view->account->info;
	const char *autogroups = run_info_setting(info, "kernel.sched_autogroup_enabled");
	struct remedy *remedy = &finding->remedy;

	if (!waiters->victims.all.len || policy_is_real_time(waiters->victims.all.at->policy)) {
		remedy_advise(remedy,
			      "No weight would help; perf top -C shows what keeps the holder "
			      "from being preempted.");
		return;
	}
	if (recorder_ns(waiters) >= waiters->holders.total / 2) {
		remedy_advise(remedy, "That is the recorder: give it a larger -I, or other CPUs.");
		return;
	}
	advise(finding, input, waiters);
	if (info->is_before_0_3 && autogroups && streq(autogroups, "1") && remedy->commands.len &&
	    !contest_of(input->view->account, waiters, waiters->holders.all.at)
		     .holder.contender.cgroup)
		remedy_advise(remedy, "This recording lacks the autogroups; between two sessions, "
				      "write the nice value to /proc/PID/autogroup instead.");
}

void advise_on_holders(struct finding *finding, const struct rule_input *input,
		       const struct waiters *waiters)
{
	AUTO_TALLY struct party_tally fair = { .total = waiters->holders.total, .is_ranked = true };
	struct waiters behind_fair = *waiters;

	vec_for_each(holder, &waiters->holders.all) {
		if (policy_is_real_time(holder->policy))
			fair.total -= holder->amount;
		else
			*vec_add(&fair.all) = *holder;
	}
	if (!fair.all.at || policy_is_real_time(waiters->holders.all.at->policy)) {
		advise_on_real_time_holder(finding, input, waiters);
		return;
	}
	behind_fair.holders = fair;
	advise_on_fair_holders(finding, input, &behind_fair);
	if (finding->remedy.is_of_weights && fair.total < ENOUGH_COVERED * waiters->holders.total)
		remedy_advise(&finding->remedy, "No weight counts against a real-time holder.");
}
