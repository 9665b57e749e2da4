#include "report/findings/evidence.h"

#include "lib/human.h"
#include "report/findings/limits.h"
#include "report/findings/remedies/placement.h"

#define LEAST_RUN_SHARE 0.25
#define LEAST_NAMED_SHARE 0.1
#define LEAST_OTHERS_SHARE 0.02
#define RUNNERS_NAMED 2

void explain_totals(struct buf *out)
{
	buf_printf(
		out,
		"A step counts if that is %g tasks on average. In all, the workload must wait for "
		"%d ms, other tasks for %d ms, or kernel threads for %g s. No finding about the "
		"same process may have %d times as much; nor, if neither the victim nor the cause "
		"is known, one about the same CPUs.",
		LEAST_WAITING, WORKLOAD_LEAST_MS, OTHERS_LEAST_MS, KERNEL_LEAST_MS / 1000.0,
		MINOR_FACTOR);
}

void explain_limits(struct buf *out)
{
	buf_printf(out,
		   "A thread counts if it waited so for %g%% of the time that it was runnable, or "
		   "with a trace for half of a wait of %d ms. ",
		   100 * LEAST_SHARE_OF_THREAD, LONG_WAIT_MS);
	explain_totals(out);
}

void explain_queue(struct buf *out)
{
	buf_printf(out,
		   "A CPU has %g tasks waiting on average, beside any that a quota, a budget or a "
		   "real-time task holds, and they are %g%% of its waiting.",
		   QUEUE_WAITING, 100 * QUEUE_LEAST_SHARE);
}

/* A process that changed cgroup is a party for each. */
static bool differs_only_in_cgroup(const struct party *a, const struct party *b)
{
	return a->pid && a->pid == b->pid && a->tid == b->tid && streq(a->name, b->name) &&
	       a->cgroup && a->cgroup != b->cgroup;
}

void put_parties(struct buf *out, const struct parties *parties, size_t count, size_t more)
{
	for (size_t i = parties->len - count; i < parties->len; i++) {
		bool needs_cgroup = false;

		for (size_t other = parties->len - count; other < parties->len; other++)
			needs_cgroup |=
				differs_only_in_cgroup(&parties->at[i], &parties->at[other]);
		buf_puts(out, i > parties->len - count ? ", " : "");
		party_put(out, &parties->at[i]);
		if (needs_cgroup)
			buf_printf(out, " in %s", party_of_cgroup(parties->at[i].cgroup).name);
	}
	if (more)
		buf_printf(out, " and %s more", human_count(more).text);
}

void finding_begin(struct finding *finding, const struct cpu_group *group, double stake_ns,
		   const char *format, ...)
{
	va_list args;

	cpuset_copy(&finding->cpus, &group->set);
	finding->stake_ns = stake_ns;
	cpuset_put_phrase(&finding->evidence, &group->set);
	va_start(args, format);
	buf_vprintf(&finding->evidence, format, args);
	va_end(args);
}

static bool is_among(const struct party *process, const struct parties *threads)
{
	vec_for_each(thread, threads)
		if ((process->pid && thread->pid == process->pid) ||
		    streq(thread->name, process->name))
			return true;
	return false;
}

static void put_runners(struct finding *finding, const struct parties *parties, size_t named)
{
	if (!named || (parties != &finding->victims &&
		       is_among(&parties->at[parties->len - named], &finding->victims)))
		return;
	buf_puts(&finding->evidence, " Running most: ");
	put_parties(&finding->evidence, parties, named, 0);
	buf_putc(&finding->evidence, '.');
}

static void add_runner(void *runners, const struct wait_part *run)
{
	if (run->holder && !run->holder->is_recorder)
		party_tally_add(runners, process_of_party(*run->holder), run->ns);
}

size_t list_runners(const struct rule_input *input, const struct cpu_group *group,
		    struct parties *parties)
{
	const struct selection selection = view_selection(input->view);
	AUTO_TALLY struct party_tally runners = { 0 };

	waiting_visit_runs(&selection, &group->set, add_runner, &runners);
	return runners.total < LEAST_RUN_SHARE * group->busy * rule_input_ns(input)
		       ? 0
		       : party_tally_take(&runners, RUNNERS_NAMED, parties);
}

void name_runners(struct finding *finding, const struct rule_input *input,
		  const struct cpu_group *group, struct parties *parties)
{
	put_runners(finding, parties, list_runners(input, group, parties));
}

void blame_victims(struct finding *finding)
{
	vec_for_each(victim, &finding->victims)
		*vec_add(&finding->culprits) = *victim;
}

void conclude_on_affinity(struct finding *finding, const struct rule_input *input,
			  const struct cpu_group *busy, const struct cpu_group *idle,
			  const char *look)
{
	name_runners(finding, input, busy, &finding->victims);
	if (finding->victims.len && finding->victims.at[0].allowed &&
	    !cpuset_intersects(&finding->victims.at[0].allowed->cpus, &idle->set)) {
		blame_victims(finding);
		cpuset_copy(&finding->barred, &idle->set);
		finding_conclude(finding, BASIS_MEASURED, NULL, "they are confined by ");
		put_confinement(&finding->cause, input->view->account, &finding->victims,
				&idle->set);
		buf_putc(&finding->cause, '.');
	} else {
		finding_conclude(finding, BASIS_UNKNOWN, look,
				 "nothing recorded shows why the tasks stayed.");
	}
}

void advise_on_affinity(const struct rule_input *input, struct finding *finding)
{
	if (!cpuset_empty(&finding->barred) && finding->victims.len)
		advise_allowing(&finding->remedy, input->view->account, &finding->victims,
				&finding->barred);
}

/* Appends the first few of a ranked tally from `first` on, and how many more there are. */
static void put_first_parties(struct buf *out, const struct party_tally *tally, size_t first)
{
	const size_t count = party_tally_count(tally), named = MIN(count, PARTIES_NAMED);

	put_parties(out, &(const struct parties){ tally->all.at, named }, named - first,
		    count - named);
}

/* Gives how many. None, unless the sampled threads did a tenth of the waiting. */
static size_t take_victims(struct finding *finding, struct waiters *waiters)
{
	return waiters->victims.total >= LEAST_NAMED_SHARE * waiters->ns
		       ? party_tally_take(&waiters->victims, PARTIES_NAMED, &finding->victims)
		       : 0;
}

static void put_victims(struct finding *finding, struct waiters *waiters)
{
	AUTO_TALLY struct party_tally pools = { 0 };

	if (!take_victims(finding, waiters))
		return;
	party_tally_pool(&pools, &waiters->victims);
	buf_puts(&finding->evidence, " Waiting most: ");
	put_first_parties(&finding->evidence, &pools, 0);
	buf_putc(&finding->evidence, '.');
}

void put_queue(struct finding *finding, struct waiters *waiters, const struct view *view,
	       const char *before, const char *after)
{
	struct buf *out = &finding->evidence;

	cpuset_put_phrase(out, &finding->cpus);
	buf_printf(out, "%s kept tasks waiting for %s", before, human_time(waiters->ns).text);
	if (view->account->timed)
		buf_printf(out, " (%.1f at a time%s%s)",
			   waiters->ns / (double)episodes_length(&waiters->episodes),
			   waiters->longest_ns > 0 ? "; longest " : "",
			   waiters->longest_ns > 0 ? human_time(waiters->longest_ns).text : "");
	buf_printf(out, "%s.", after);
	put_victims(finding, waiters);
}

void put_queue_beside_idle(struct finding *finding, struct waiters *waiters,
			   const struct view *view, const char *after)
{
	AUTO_CPUSET struct cpuset idle = { 0 };
	AUTO_BUF struct buf text = { 0 };

	/* A CPU can have had the queue in one step, and room in another. */
	cpuset_copy(&idle, &waiters->idle);
	cpuset_remove(&idle, &finding->cpus);
	buf_puts(&text, cpuset_empty(&idle) ? " while others of them" : " while ");
	if (!cpuset_empty(&idle))
		cpuset_put_phrase(&text, &idle);
	buf_printf(&text, " idled%s", after);
	put_queue(finding, waiters, view, "", buf_str(&text));
}

/* " on CPU 1 (longest 20 ms)." */
static void put_where(struct finding *finding, const struct waiters *waiters)
{
	struct buf *out = &finding->evidence;

	buf_puts(out, " on ");
	cpuset_put_phrase(out, &finding->cpus);
	/* A wait can have other causes too, and so exceed the finding's part. */
	if (waiters->longest_ns > 0)
		buf_printf(out, " (%s %s)",
			   waiters->longest_ns > waiters->ns ? "part of a wait of" : "longest",
			   human_time(waiters->longest_ns).text);
	buf_putc(out, '.');
}

void put_waited(struct finding *finding, struct waiters *waiters, const char *behind)
{
	buf_printf(&finding->evidence, " waited %s%s", human_time(waiters->ns).text, behind);
	put_where(finding, waiters);
	put_victims(finding, waiters);
}

/* True if the first pool of victims has not had all of the waiting. */
static bool has_other_victims(const struct party_tally *pools, const struct waiters *waiters)
{
	return pools->all.len && (party_tally_count(pools) > 1 ||
				  pools->all.at->amount < (1 - LEAST_OTHERS_SHARE) * waiters->ns);
}

void put_worst_victim(struct finding *finding, struct waiters *waiters)
{
	AUTO_TALLY struct party_tally pools = { 0 };
	struct buf *out = &finding->evidence;

	if (take_victims(finding, waiters))
		party_tally_pool(&pools, &waiters->victims);
	if (pools.all.len)
		party_put_with_policy(out, pools.all.at);
	else
		buf_puts(out, "Tasks");
	buf_printf(out, " waited %s",
		   human_time(pools.all.len ? pools.all.at->amount : waiters->ns).text);
	if (has_other_victims(&pools, waiters)) {
		buf_puts(out, party_tally_count(&pools) > 1 ? ", and " : ", and others");
		put_first_parties(out, &pools, 1);
		buf_printf(out, " another %s,",
			   human_time(waiters->ns - pools.all.at->amount).text);
	}
	put_where(finding, waiters);
}

void put_holders(struct finding *finding, struct waiters *waiters)
{
	if (waiters->holders.total >= LEAST_NAMED_SHARE * waiters->ns)
		put_runners(finding, &finding->culprits,
			    party_tally_take(&waiters->holders, RUNNERS_NAMED, &finding->culprits));
}

void put_holders_with_shares(struct finding *finding, struct waiters *waiters)
{
	AUTO_TALLY struct party_tally holders = { 0 }, victims = { 0 };
	size_t named;
	bool are_apart = false;
	const char *said = finding->culprits.len ? finding->culprits.at->cgroup : NULL;

	party_tally_take(&waiters->holders, PARTIES_NAMED, &finding->culprits);
	party_tally_pool(&holders, &waiters->holders);
	party_tally_pool(&victims, &waiters->victims);
	named = MIN(party_tally_count(&holders), PARTIES_NAMED);
	for (size_t i = 0; i < named; i++)
		are_apart |= holders.all.at[i].cgroup != holders.all.at->cgroup;
	for (size_t i = 0; i < named; i++) {
		const struct party *holder = &holders.all.at[i];

		buf_puts(&finding->cause, i ? ", " : "");
		party_put_with_policy(&finding->cause, holder);
		if (holder->kind != PARTY_CGROUP && holder->cgroup && are_apart &&
		    holder->cgroup != said)
			buf_printf(&finding->cause, " in %s", party_of_cgroup(holder->cgroup).name);
		buf_printf(&finding->cause, " for %s",
			   human_percent(100 * holder->amount / waiters->ns).text);
	}
	buf_puts(&finding->cause, named > 1 && has_other_victims(&victims, waiters)
					  ? " of all that waiting"
					  : " of that time");
}
