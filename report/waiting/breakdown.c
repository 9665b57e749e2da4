#include "report/waiting/breakdown.h"

#include <math.h>

#include "lib/human.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/book.h"

/* A smaller share without holders can be skew between the CPUs' readings and the threads'. */
#define LEAST_UNNAMED_SHARE 0.02

bool breakdown_is_of_workload(const struct selection *selection)
{
	return selection_has_workload(selection) && !selection->all_tasks && !selection->subject &&
	       run_has_threads(selection->account->info);
}

static void add_thread(void *context, const struct thread *thread)
{
	struct breakdown *breakdown = context;

	breakdown->is_bound |= thread->bounds >> THREAD_WAIT_NS & 1;
	breakdown->wait_ns += thread->counters[THREAD_WAIT_NS];
}

static void sum_cpus(struct breakdown *breakdown, const struct selection *selection)
{
	for (size_t cause = 0; cause < NR_CAUSES; cause++) {
		const struct counter counter =
			waiting_counters(selection->account)[THREAD_CAUSES + cause];
		struct counter_sum sum = { 0 };

		window_sum(selection->window, counter.group, counter.index, selection->cpus,
			   selection->nr_cpus, &sum);
		breakdown->causes[cause] = sum.total;
		breakdown->exists = sum.counted;
		breakdown->is_bound =
			sum.gaps || hierarchy_lacks_cpus(&selection->account->hierarchy,
							 selection->filter, NULL);
	}
}

static void add_holder(struct breakdown *breakdown, const struct wait_part *part)
{
	struct party holder;

	if (!part->holder)
		return;
	holder = process_of_party(*part->holder);
	holder.runtime_ns = holder.period_ns = 0;
	party_tally_add(&breakdown->holders[part->cause], holder, part->ns);
}

static void add_part(void *context, const struct wait_part *part)
{
	struct breakdown *breakdown = context;
	const struct party *victim = part->victim ? &part->victim->party : NULL;

	if (breakdown->is_of_workload &&
	    !(victim && victim->in_workload && victim->kind == PARTY_THREAD))
		return;
	if (breakdown->is_of_workload)
		breakdown->causes[part->cause] += (uint64_t)fmin(part->ns, 0x1p63);
	add_holder(breakdown, part);
}

struct subject_search {
	struct breakdown *breakdown;
	struct map numbers; /* of its threads */
};

static void add_part_of_subject(void *context, const struct wait_part *part)
{
	struct subject_search *search = context;

	if (!map_get(&search->numbers, part->thread))
		return;
	search->breakdown->causes[part->cause] += (uint64_t)fmin(part->ns, 0x1p63);
	add_holder(search->breakdown, part);
}

static void sum_subject(struct breakdown *breakdown, const struct selection *selection)
{
	struct subject_search search = { breakdown };

	breakdown->is_bound |= selection->subject->is_bound;
	threads_list_numbers(selection, &search.numbers);
	waiting_visit_thread_parts(selection->account, selection->window, add_part_of_subject,
				   &search);
	map_free(&search.numbers);
}

/* The holders are from the threads, which are read a little later than the CPUs. */
static void fit_holders(struct breakdown *breakdown, enum wait_cause cause)
{
	struct party_tally *holders = &breakdown->holders[cause];
	const double scale = fmin((double)breakdown->causes[cause] / holders->total, 1);

	party_tally_rank(holders);
	vec_for_each(holder, &holders->all) {
		holder->amount = floor(holder->amount * scale);
		if (!holder->in_workload && holder->amount > 0)
			party_tally_add(&breakdown->behind, *holder, holder->amount);
	}
}

static uint64_t unnamed_ns(const struct breakdown *breakdown)
{
	static const enum wait_cause of_tasks[] = { CAUSE_OWN, CAUSE_REAL_TIME, CAUSE_KERNEL,
						    CAUSE_NEIGHBOUR, CAUSE_UNKNOWN };
	double ns = 0;

	array_for_each(cause, of_tasks)
		ns += fmax((double)breakdown->causes[*cause] - breakdown->holders[*cause].total, 0);
	return ns > LEAST_UNNAMED_SHARE * (double)breakdown->wait_ns ? (uint64_t)fmin(ns, 0x1p63)
								     : 0;
}

void breakdown_make(struct breakdown *breakdown, const struct selection *selection)
{
	uint64_t logged_ns = 0;

	*breakdown = (struct breakdown){ true, breakdown_is_of_workload(selection),
					 .basis = waiting_basis(selection->account) };
	if (breakdown->is_of_workload || selection->subject) {
		breakdown->is_bound = threads_bounds(selection) >> THREAD_WAIT_NS & 1;
		threads_visit(selection, THREADS_LISTED, add_thread, breakdown);
	} else {
		sum_cpus(breakdown, selection);
	}
	if (selection->subject)
		sum_subject(breakdown, selection);
	else
		waiting_visit_parts(selection, add_part, breakdown);
	for (enum wait_cause cause = 0; cause < NR_CAUSES; cause++) {
		logged_ns += breakdown->causes[cause];
		fit_holders(breakdown, cause);
	}
	/* The log lacks what a thread waited in the intervals that it was not read in. */
	breakdown->wait_ns =
		cpuset_empty(selection->filter) ? MAX(breakdown->wait_ns, logged_ns) : logged_ns;
	breakdown->causes[CAUSE_UNKNOWN] += breakdown->wait_ns - logged_ns;
	party_tally_rank(&breakdown->behind);
	if (breakdown->basis == BASIS_MEASURED)
		breakdown->unnamed_ns = unnamed_ns(breakdown);
	if (breakdown->wait_ns && breakdown->wait_ns == breakdown->causes[CAUSE_UNKNOWN])
		breakdown->basis = BASIS_UNKNOWN;
}

void breakdown_free(struct breakdown *breakdown)
{
	array_for_each(holders, breakdown->holders)
		party_tally_free(holders);
	party_tally_free(&breakdown->behind);
}

static void note_unnamed(const struct selection *selection, struct notes *notes)
{
	struct breakdown breakdown;

	breakdown_make(&breakdown, selection);
	if (breakdown.unnamed_ns)
		notes_add(notes, "holders-unnamed", NULL,
			  "The trace has no holder for %s of this waiting, so each holder's time "
			  "is a lower bound. 'schedstats explain holders-unnamed' has the reasons.",
			  human_time((double)breakdown.unnamed_ns).text);
	breakdown_free(&breakdown);
}

void breakdown_add_notes(const struct selection *selection, struct notes *notes)
{
	const struct account *account = selection->account;

	if (waiting_basis(account) == BASIS_INFERRED)
		notes_add(
			notes, "causes-inferred", NULL,
			"The causes are inferred from who ran on each CPU in each interval. %s",
			account_is_traced(account)
				? "This trace measured only the quota; a new one measures them all."
				: "'record --trace' measures them.");
	else if (waiting_basis(account) == BASIS_UNKNOWN)
		notes_add(notes, "causes-inferred", NULL,
			  "This input has no tasks, and so no causes: 'record' samples them.");
	else
		note_unnamed(selection, notes);
	if (breakdown_is_of_workload(selection))
		threads_note_sampling(selection, notes);
}
