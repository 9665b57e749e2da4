/*
 * A thread counts if it waited more than a tenth of the mean of those that waited longer. That
 * leaves out one that barely waited, such as the shell that started the rest.
 *
 * Sorting would take memory for every thread of the run. Instead the threads are visited several
 * times, each time with a cut-off at a tenth of the mean so far, until no more come in.
 */
#include "report/findings/waiting_threads.h"

#include <math.h>

#include "lib/human.h"
#include "report/sources/threads.h"

#define LEAST_SHARE 0.1
#define NAME_WIDTH 16

struct named_thread {
	uint64_t wait_ns, number;
	uint32_t tid;
	char name[NAME_WIDTH + 1];
};

struct pass {
	const struct cpuset *cpus, *elsewhere;
	double cutoff_ns;

	/* Of the threads above the cut-off. */
	size_t count;
	double wait_ns, barred_ns;
	struct named_thread longest[THREADS_NAMED];
	uint64_t next_ns; /* the longest wait below it */
};

static double barred_share(const struct span *allowed, const struct cpuset *cpus)
{
	AUTO_CPUSET struct cpuset barred = { 0 };

	cpuset_copy(&barred, cpus);
	cpuset_remove(&barred, &allowed->cpus);
	return (double)cpuset_count(&barred) / cpuset_count(cpus);
}

static void keep_if_longest(struct pass *pass, const struct thread *thread)
{
	struct named_thread new = { thread->counters[CPU_RUN_DELAY], thread->number,
				    thread->latest->tid };

	memcpy(new.name, thread->latest->name, NAME_WIDTH);
	array_for_each(kept, pass->longest) {
		if (new.wait_ns > kept->wait_ns ||
		    (new.wait_ns == kept->wait_ns &&new.number < kept->number)) {
			const struct named_thread displaced = *kept;

			*kept = new;
			new = displaced;
		}
	}
}

static void add_thread(void *context, const struct thread *thread)
{
	const uint64_t wait_ns = thread->counters[CPU_RUN_DELAY];
	struct pass *pass = context;

	if (!cpuset_intersects(&thread->latest->allowed->cpus, pass->cpus))
		return;
	if ((double)wait_ns <= pass->cutoff_ns) {
		pass->next_ns = MAX(pass->next_ns, wait_ns);
		return;
	}
	pass->count++;
	pass->wait_ns += (double)wait_ns;
	if (pass->elsewhere)
		pass->barred_ns +=
			(double)wait_ns * barred_share(thread->latest->allowed, pass->elsewhere);
	keep_if_longest(pass, thread);
}

static void find_threads(struct pass *pass, const struct selection *selection)
{
	/* The first pass admits nothing, and finds the longest wait. */
	for (double cutoff_ns = INFINITY;;) {
		double mean_ns;

		*pass = (struct pass){ pass->cpus, pass->elsewhere, cutoff_ns };
		threads_visit(selection, add_thread, pass);
		mean_ns = pass->count ? pass->wait_ns / (double)pass->count : (double)pass->next_ns;
		cutoff_ns = fmin(cutoff_ns, LEAST_SHARE * mean_ns);
		if ((double)pass->next_ns <= cutoff_ns)
			return;
	}
}

double finding_name_threads(struct finding *finding, const struct rule_input *input, double wait_ns,
			    const struct cpuset *elsewhere)
{
	const struct selection selection = view_selection(input->view);
	struct pass pass = { &finding->cpus, elsewhere };

	find_threads(&pass, &selection);
	finding->nr_tids = 0;
	if (!pass.count || pass.wait_ns < LEAST_SHARE * wait_ns)
		return 0;

	finding->nr_tids = MIN(pass.count, THREADS_NAMED);
	for (size_t i = 0; i < finding->nr_tids; i++) {
		finding->tids[i] = pass.longest[i].tid;
		buf_printf(&finding->evidence, "%s%s/%u",
			   i ? ", " : " Waiting most: ", pass.longest[i].name, pass.longest[i].tid);
	}
	if (pass.count > THREADS_NAMED)
		buf_printf(&finding->evidence, " and %s more",
			   human_count(pass.count - THREADS_NAMED).text);
	buf_putc(&finding->evidence, '.');
	return pass.barred_ns / pass.wait_ns;
}
