/* A run's samples, turned into sums per CPU and level as they arrive. */
#ifndef ACCOUNTING_ACCOUNT_H
#define ACCOUNTING_ACCOUNT_H

#include "parse/sources/cpu_time.h"
#include "parse/sources/events.h"
#include "parse/sources/threads.h"
#include "report/accounting/ledger.h"
#include "report/accounting/rebuild.h"
#include "report/topology/naming.h"

/* The ledger's groups. One for each event follows, and then one for each level. */
enum group_id {
	GROUP_RUNTIME,	/* the CPU fields that always count */
	GROUP_SWITCHED, /* the other CPU fields, and extras */
	GROUP_STAT,
	GROUP_HISTORY,
	GROUP_THREAD, /* as GROUP_RUNTIME, but the members are threads */
	GROUP_EVENTS,
};

enum stat_counter { STAT_BUSY_NS, STAT_IDLE_NS, NR_STAT_COUNTERS };

/* In how many intervals each of these befell a CPU. */
enum history_counter {
	HISTORY_REBUILT,
	HISTORY_ADDED,
	HISTORY_REMOVED,
	HISTORY_UNLISTED,
	HISTORY_FELL,
	HISTORY_IMBALANCE_JUMPED,
	NR_HISTORY_COUNTERS
};

enum event_counter {
	EVENT_COUNT,
	EVENT_ENABLED_NS,
	EVENT_RUNNING_NS,
	EVENT_READINGS,
	NR_EVENT_COUNTERS
};

/* What the user says of an input that does not say it. */
struct hints {
	uint32_t hz;
	struct level_names names;
};

enum counting { COUNTING_ON, COUNTING_PARTLY, COUNTING_OFF };

struct account {
	const struct run_info *info;
	const struct hints *hints;
	uint64_t samples;
	unsigned version, layout;
	size_t cpu_extras, domain_extras;
	uint32_t hz;
	bool timed; /* ticks are nanoseconds */
	bool since_boot;

	struct ledger ledger;
	struct cells start; /* the mark at the first sample */
	struct levels levels;
	struct hierarchy hierarchy; /* at the latest sample */
	uint64_t reshapes;	    /* changes whenever the shape does */
	struct cpuset unseen;	    /* CPUs in spans that no sample lists */
	bool end_unseen;	    /* an excerpt stops before any mask could say what it lacks */
	struct cpuset unlisted;	    /* CPUs in spans that the latest sample lacks */
	VEC(const struct span *) packages; /* by CPU number; NULL where unknown */

	VEC(struct thread_reading) threads; /* the latest reading of each, by ledger member */
	struct map thread_by_tid;	    /* its member plus one */

	struct sample latest;
	struct interval interval;
	struct rebuilds rebuilds;
	enum counting counting; /* in the latest interval */
};

void account_init(struct account *account, const struct run_info *info, const struct hints *hints);
/* Keeps the sample, and leaves the one before it in its place. */
int account_add(struct account *account, struct sample *sample, struct error *err);
/* After the last sample. One snapshot of text alone is then taken as the counts since boot. */
int account_finish(struct account *account, struct error *err);
void account_free(struct account *account);

static inline size_t account_level_group(const struct account *account, uint32_t level)
{
	return GROUP_EVENTS + run_events(account->info)->len + level;
}

static inline struct window account_window(const struct account *account)
{
	return (struct window){ &account->ledger, &account->start, &account->ledger.cells };
}

#endif
