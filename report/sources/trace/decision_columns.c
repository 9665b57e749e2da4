/*
 * The columns of --decisions. One whose probe a run lacks is absent. They are many, so a run
 * without that option has none: a comparison keeps the columns of thousands of runs.
 */
#include "report/sources/source.h"
#include "report/sources/trace/book.h"

#define REFUSED "Times that can_migrate_task() refused a task "
#define WOKE "Wake-ups that put the task on these CPUs, "

/* The help is the same for the column of each idle type, and for their sum. */
struct by_type {
	const char *key, *sum, *help;
	uint32_t probe;
};

/* clang-format off */
#define BY_TYPE(key, probe, help) { key, "busy_" key " + idle_" key " + newidle_" key, help, probe }

static const struct by_type outcomes[OUTCOME_FAILED] = {
	[OUTCOME_MOVED] = BY_TYPE("outcome_moved", PROBE_OUTCOMES,
		"Attempts that moved at least one task."),
	[OUTCOME_NOT_ITS_TURN] = BY_TYPE("outcome_not_its_turn", PROBE_OUTCOMES,
		"Attempts that should_we_balance() ended: another CPU of the group does the balancing, "
		"or new work cut a newidle attempt short."),
	[OUTCOME_SERIALISED] = BY_TYPE("outcome_serialised", PROBE_OUTCOMES,
		"Attempts that ended because another CPU was balancing a domain with SD_SERIALIZE."),
	[OUTCOME_NO_BUSIEST_GROUP] = BY_TYPE("outcome_no_busiest_group", PROBE_OUTCOMES,
		"Attempts that found no group busy enough to pull from."),
	[OUTCOME_NO_BUSIEST_QUEUE] = BY_TYPE("outcome_no_busiest_queue", PROBE_OUTCOMES,
		"Attempts that found a busier group, and no CPU in it to pull from."),
	[OUTCOME_ALL_PINNED] = BY_TYPE("outcome_all_pinned", PROBE_OUTCOMES,
		"Attempts that chose a source, and saw no task there that could come to their CPU: each was "
		"pinned, throttled or the like. The kernel counts them as balanced."),
	[OUTCOME_ONE_TASK] = BY_TYPE("outcome_one_task", PROBE_REFUSALS,
		"Attempts that failed because the source had at most one task by then."),
	[OUTCOME_TOO_BIG] = BY_TYPE("outcome_too_big", PROBE_REFUSALS,
		"Attempts that failed though a task may move: its load or utilisation did not fit the "
		"imbalance."),
	[OUTCOME_ALL_REFUSED] = BY_TYPE("outcome_all_refused", PROBE_REFUSALS,
		"Attempts that failed because can_migrate_task() refused every task that they looked at."),
};

static const struct by_type refusals[NR_REFUSALS] = {
	[REFUSAL_AFFINITY] = BY_TYPE("refused_affinity", PROBE_REFUSALS,
		REFUSED "because its affinity or cpuset bars the CPU."),
	[REFUSAL_CACHE_HOT] = BY_TYPE("refused_cache_hot", PROBE_REFUSALS,
		REFUSED "because it ran within migration_cost_ns. NUMA balancing and core scheduling "
		"refuse under this name too."),
	[REFUSAL_THROTTLED] = BY_TYPE("refused_throttled", PROBE_REFUSALS,
		REFUSED "because a quota held its cgroup, on the source or on the CPU that pulled."),
	[REFUSAL_PER_CPU] = BY_TYPE("refused_per_cpu", PROBE_REFUSALS,
		REFUSED "because it is a per-CPU kernel thread."),
	[REFUSAL_DELAYED] = BY_TYPE("refused_delayed", PROBE_REFUSALS,
		REFUSED "because it had blocked, and only waited to be dequeued."),
	[REFUSAL_LLC_PREFERENCE] = BY_TYPE("refused_llc_preference", PROBE_LLC,
		REFUSED "because cache-aware scheduling prefers another last-level cache for it."),
	[REFUSAL_OTHER] = BY_TYPE("refused_other", PROBE_REFUSALS,
		REFUSED "for another reason, such as that it was not eligible to run."),
	[REFUSAL_RUNNING] = BY_TYPE("refused_running", PROBE_REFUSALS,
		REFUSED "because it was running. Nearly every failed attempt meets one."),
};
/* clang-format on */

/* Before its first sample, a run may yet have any probe. */
static void add(const struct account *account, struct column_sink *sink, uint32_t probe,
		struct column_spec spec)
{
	spec.kind = COLUMN_COUNTER;
	spec.absent = account->samples && !account_has_probe(account, probe);
	sink->add(sink, &spec);
}

/* A count of the next idle type is `stride` further on. */
static void add_by_type(const struct account *account, struct column_sink *sink,
			const struct by_type *column, size_t first, size_t stride)
{
	for (enum idle_type type = 0; type < NR_IDLE_TYPES; type++) {
		AUTO_FREE char *key = xasprintf("%s_%s", idle_type_names[type], column->key);

		add(account, sink, column->probe,
		    (struct column_spec){
			    key, .help = column->help,
			    .counter = decision_counter(account, first + type * stride) });
	}
	add(account, sink, column->probe,
	    (struct column_spec){ column->key, .formula = column->sum, .help = column->help });
}

void decisions_list_columns(const struct account *account, struct column_sink *sink)
{
	/* clang-format off */
	const struct column_spec of_nohz[] = {
		{ "attempts_by_others", .counter = decision_counter(account, ATTEMPTS_BY_OTHERS),
		  .help = "Idle attempts that another CPU made for these CPUs, while they slept without a tick." },
		{ "attempts_for_others", .counter = nohz_counter(account, ATTEMPTS_FOR_OTHERS),
		  .help = "Idle attempts that these CPUs made for sleeping ones. /proc/schedstat books them to the sleepers." },
		{ "balance_for_others_ns", .unit = UNIT_NS, .counter = nohz_counter(account, BALANCE_FOR_OTHERS_NS),
		  .help = "The time that these CPUs spent in attempts for sleeping ones." },
	};
	static const struct {
		const char *key;
		uint8_t index;
		const char *help;
	} of_wakeups[] = {
		{ "wakeups_to_previous", WAKEUPS_BY_CHOICE + CHOICE_PREVIOUS, WOKE "where it last ran." },
		{ "wakeups_to_waker", WAKEUPS_BY_CHOICE + CHOICE_WAKER, WOKE "where its waker was." },
		{ "wakeups_to_same_cache", WAKEUPS_BY_CHOICE + CHOICE_SAME_CACHE,
		  WOKE "from another that shares their last-level cache. The waker was on a third." },
		{ "wakeups_to_other_cache", WAKEUPS_BY_CHOICE + CHOICE_OTHER_CACHE,
		  WOKE "from one with another last-level cache. The waker was on a third." },
		{ "wakeups_onto_idle", WAKEUPS_BY_TARGET + TARGET_IDLE, WOKE "which were idle." },
		{ "wakeups_onto_busy", WAKEUPS_BY_TARGET + TARGET_BUSY, WOKE "which had other work." },
		{ "wakeups_onto_sched_idle", WAKEUPS_BY_TARGET + TARGET_SCHED_IDLE,
		  WOKE "which had only SCHED_IDLE tasks." },
		{ "wakeups_onto_sync", WAKEUPS_BY_TARGET + TARGET_SYNC,
		  WOKE "which had only the waker, and that was about to sleep." },
		{ "wakeups_not_chosen", WAKEUPS_BY_TARGET + TARGET_NOT_CHOSEN,
		  WOKE "with no choice by the fair class: it was pinned, still queued, or of another class." },
		{ "wakeups_beside_idle", WAKEUPS_BESIDE_IDLE,
		  "Those of wakeups_onto_busy that came while a CPU that the task may use was idle." },
	};
	/* clang-format on */

	if (account->samples && !trace_state(account)->wants_decisions)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++)
		add_by_type(account, sink, &outcomes[i], OUTCOME_AT(0, i), NR_OUTCOMES);
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		add_by_type(account, sink, &refusals[i], REFUSAL_AT(0, i), NR_REFUSALS);
	array_for_each(column, of_nohz)
		add(account, sink, PROBE_OUTCOMES, *column);
	array_for_each(column, of_wakeups)
		add(account, sink, PROBE_PLACEMENTS,
		    (struct column_spec){ column->key, .help = column->help,
					  .counter = wakeup_counter(account, column->index) });
}
