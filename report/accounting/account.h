/*
 * What is known of a run so far: its clock, its hierarchy, and the ledger that the sources book to.
 */
#ifndef ACCOUNTING_ACCOUNT_H
#define ACCOUNTING_ACCOUNT_H

#include "report/accounting/interval.h"
#include "report/accounting/interval_log.h"
#include "report/accounting/member_pool.h"

/* What the user says of an input that does not say it. */
struct hints {
	uint32_t hz;
	struct level_names names;
};

struct account {
	const struct run_info *info;
	const struct hints *hints;
	const char *chosen_cgroup; /* the word of --cgroup, or NULL */
	bool logs_each_thread;	   /* keep the holders of every thread, however little it waited */
	uint64_t unused_cpus;	   /* for MAX_UNUSED_CPUS */
	uint64_t samples;
	uint32_t hz;
	bool timed; /* CELL_ELAPSED is in nanoseconds */
	bool since_boot;
	bool lacks_timestamps; /* so not even the jiffies are known */
	uint64_t timestamp;    /* the kernel's jiffies at the latest sample */

	struct ledger ledger;
	struct cells start; /* the mark at the first sample */
	struct levels levels;
	struct hierarchy hierarchy; /* at the latest sample */
	struct attachments sources; /* each source's own state; see report/sources */
	VEC(struct interval_log *) logs;
	VEC(struct member_pool *) pools;

	/* For booking. Only accounting/ and sources/ may read these. */
	struct sample previous;
	struct hierarchy previous_hierarchy;
	struct interval interval;
};

void account_init(struct account *account, const struct run_info *info, const struct hints *hints);
void account_free(struct account *account);

/* These are in a source's state. The account frees them, and makes them forget. */
void account_add_log(struct account *account, struct interval_log *log);
void account_add_pool(struct account *account, struct member_pool *pool, size_t width,
		      size_t identity_size);
/* Drops what they keep of the time before a mark, which no later window will include. */
void account_forget(struct account *account, const struct cells *mark);

/* Updates the clock and the hierarchy and, from the second sample on, sets up `interval`. */
int account_begin_sample(struct account *account, const struct sample *sample, struct error *err);
/* Once the sources have booked it. Keeps the sample, and leaves the one before in its place. */
void account_end_sample(struct account *account, struct sample *sample);

/* Makes a run of one snapshot into one interval that began at boot. */
void account_count_from_boot(struct account *account);
/* After the last sample: fails if --names did not fit the run. */
int account_check_names(const struct account *account, struct error *err);

/* The ledger counts from the first sample that was read. What is shown counts from the run's own
 * start. */
static inline struct moment moment_in_run(const struct account *account, struct moment moment)
{
	const struct run_part *part = &account->info->part;
	const uint64_t first_ns = moment_of(&account->start).clocks[CLOCK_KIND_MONOTONIC];

	moment.jiffies += part->skipped_jiffies;
	moment.elapsed += minus_or_zero(
		part->skipped_ns, minus_or_zero(first_ns, moment.clocks[CLOCK_KIND_MONOTONIC]));
	return moment;
}

static inline struct window account_window(const struct account *account)
{
	return (struct window){ &account->ledger, &account->start, &account->ledger.cells };
}

#endif
