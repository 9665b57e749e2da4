#include "report/metrics/builtin.h"

#include "report/sources/threads/book.h"
#include "report/waiting/waiting.h"

#define ALL_TYPES(field) "busy_lb_" field " + idle_lb_" field " + newidle_lb_" field

/* clang-format off */
#define MOVED(type, title) \
	{ type "_moved", title, UNIT_COUNT, "run", \
	  "max(0, " type "_lb_count - " type "_lb_balanced - " type "_lb_failed)", \
	  "Attempts of the " type " kind that moved at least one task." }
#define SUCCESS(type, title) \
	{ type "_success_pct", title, UNIT_PERCENT, "attempt", \
	  "100 * " type "_moved / " type "_lb_count", \
	  "Share of " type " attempts that moved at least one task." }

static const struct column_spec metrics[] = {
	{ "run_per_slice_ns", "RUN/SLICE", UNIT_NS, "slice", "rq_cpu_time / pcount",
	  "Mean length of a turn on the CPU." },
	{ "goidle_pct", "GOIDLE", UNIT_PERCENT, "schedule", "100 * sched_goidle / sched_count",
	  "Share of entries into the scheduler that left the CPU idle." },
	{ "local_wakeups_pct", "LOCAL", UNIT_PERCENT, "wake-up", "100 * ttwu_local / ttwu_count",
	  "Share of wake-ups that put the task on the waker's own CPU." },
	{ "remote_wakeups_pct", "REMOTE", UNIT_PERCENT, "wake-up",
	  "100 * ttwu_wake_remote / ttwu_count",
	  "Share of the CPUs' wake-ups that reached as far as this level, and no further." },
	{ "outside_wakeups_pct", "OUTSIDE", UNIT_PERCENT, "wake-up",
	  "100 * max(0, ttwu_count - ttwu_local - ttwu_wake_remote) / ttwu_count",
	  "Share of wake-ups that the row's domains did not take. Over all levels, those are the "
	  "ones that went to isolated CPUs or other partitions." },
	{ "attempts", "ATTEMPTS", UNIT_COUNT, "run", ALL_TYPES("count"),
	  "Attempts to pull tasks: busy, idle and newidle together." },
	{ "balanced", "BALANCED", UNIT_COUNT, "run", ALL_TYPES("balanced"),
	  "Attempts that ended with nothing to do, or with every candidate pinned." },
	{ "failed", "FAILED", UNIT_COUNT, "run", ALL_TYPES("failed"),
	  "Attempts that chose a source queue and moved nothing." },
	{ "pulled", "PULLED", UNIT_COUNT, "run", ALL_TYPES("gained"),
	  "Tasks pulled by the balancer. Moves at wake-up, fork and exec, by NUMA balancing or "
	  "by a change of affinity are in no counter." },
	{ "hot_pulled", "HOT", UNIT_COUNT, "run", ALL_TYPES("hot_gained"),
	  "Tasks pulled although they were cache-hot." },
	MOVED("busy", "BUSY-MOVED"),
	MOVED("idle", "IDLE-MOVED"),
	MOVED("newidle", "NEWIDLE-MOVED"),
	{ "moved", "MOVED", UNIT_COUNT, "run", "busy_moved + idle_moved + newidle_moved",
	  "Attempts that moved at least one task." },
	SUCCESS("busy", "BUSY-OK"),
	SUCCESS("idle", "IDLE-OK"),
	SUCCESS("newidle", "NEWIDLE-OK"),
	{ "success_pct", "SUCCESS", UNIT_PERCENT, "attempt", "100 * moved / attempts",
	  "Share of attempts that moved at least one task." },
	{ "failed_pct", "FAILURE", UNIT_PERCENT, "attempt", "100 * failed / attempts",
	  "Share of attempts that chose a source queue and moved nothing." },
};
/* clang-format on */

void builtin_list_columns(const struct account *account, struct column_sink *sink)
{
	const struct counter *counters = waiting_counters(account);
	/* clang-format off */
	const struct column_spec of_waiting[] = {
		{ "waiting_tasks", "WAITING", UNIT_NUMBER, "second", "wait_ns / 1e9 / seconds",
		  "Mean number of tasks that were runnable but not running.",
		  .counter = counters[THREAD_WAIT_NS], .factor = &(const double){ 1e-9 }, .is_rate = true },
		{ "wait_per_slice_ns", "WAIT/SLICE", UNIT_NS, "slice", "wait_ns / pcount",
		  "Mean wait for a turn on the CPU, after a wake-up or a preemption. It says nothing "
		  "of the tail.", .counter = counters[THREAD_WAIT_NS], .divisor = counters[THREAD_SLICES] },
	};
	/* clang-format on */

	array_for_each(metric, of_waiting)
		sink->add(sink, metric);
	array_for_each(metric, metrics)
		sink->add(sink, metric);
}
