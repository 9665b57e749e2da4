#include "report/metrics/sources.h"

#include "parse/sources/schedstat.h"
#include "report/sources/cgroups.h"
#include "report/sources/cpu_time.h"
#include "report/sources/events.h"
#include "report/sources/interrupts.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/source.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/trace.h"
#include "report/waiting/waiting.h"

/* 16,384 CPUs with six levels take 5 million, and a live thread 22. */
#define MAX_CELLS 12000000

/* They book in this order, and their notes come in it. */
/* clang-format off */
const struct source_analyser *const source_analysers[] = {
	&schedstat_analyser,
	&cpu_time_analyser,
	&events_analyser,
	&trace_analyser,
	&threads_analyser,
	&cgroups_analyser,
	&waiting_analyser,
	&interrupts_analyser,
	&schedule_analyser,
	NULL,
};
/* clang-format on */

static int check_limits(struct account *account, const struct sample *sample, struct error *err)
{
	/* None count as unused while one CPU in this many is online. */
	enum { SPARSE = 16 };

	account->unused_cpus += minus_or_zero(account->hierarchy.cpus.len,
					      SPARSE * sample_snapshot(sample)->cpus.len);
	if (account->unused_cpus > MAX_UNUSED_CPUS)
		return error_set(err,
				 "the samples skip more than the limit of %d CPU numbers in all",
				 MAX_UNUSED_CPUS);
	if (sample->file_bytes &&
	    threads_state(account)->pool.added >
		    THREAD_ALLOWANCE + sample->file_bytes / LEAST_BYTES_A_THREAD)
		return error_set(err,
				 "the run passes the limit of %d threads and one for each %d bytes "
				 "of the file",
				 THREAD_ALLOWANCE, LEAST_BYTES_A_THREAD);
	if (account->ledger.cells.len > MAX_CELLS)
		return error_set(
			err,
			"its CPUs, threads, cgroups and interrupts have more than the limit "
			"of %d counters in all",
			MAX_CELLS);
	return 0;
}

int sources_book(struct account *account, struct sample *sample, struct error *err)
{
	if (account_begin_sample(account, sample, err) < 0)
		return -1;
	if (account->samples && schedstat_check(account, sample, err) < 0)
		return -1;
	list_for_each(source, source_analysers) {
		if (!account->samples)
			source->open(account, sample);
		else
			source->book(account, &account->interval);
	}
	list_for_each(source, source_analysers)
		if (source->retire)
			source->retire(account);
	if (check_limits(account, sample, err) < 0)
		return error_wrap(err, "%s", sample->where);
	account_end_sample(account, sample);
	return 0;
}

int sources_finish(struct account *account, struct error *err)
{
	if (account->samples == 1 && account->info->kind == INPUT_TEXT) {
		account_count_from_boot(account);
		list_for_each(source, source_analysers)
			if (source->book_since_boot)
				source->book_since_boot(account, &account->previous);
	}
	return account_check_names(account, err);
}
