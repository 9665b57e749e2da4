/* The columns of a trace. In a run that has none, they are absent. */
#include "report/sources/source.h"
#include "report/sources/trace/book.h"

#define WASTED_HELP                                                                                \
	"Time that tasks waited while a CPU that they may use was idle. It is always a lower "     \
	"bound: a CPU is found only if it "                                                        \
	"is idle when the wait ends or is sampled, and its idle time goes to one waiter. Waiting " \
	"for the task's own CPU to leave idle does not count."
#define PERCENTILE_HELP \
	" It is within 6.25%. A wait that is still open counts at its length so far."

/* clang-format off */
#define COUNTER(...) { __VA_ARGS__, .kind = COLUMN_COUNTER }
#define PERCENTILE(key, title, share, text) \
	{ key, title, UNIT_NS, "wait", .help = (text), .counter = trace_counter(account, TRACE_WAITS), .quantile = (share) }
#define BALANCING(name, title, type) \
	COUNTER(name "_balance_ns", title, UNIT_NS, .counter = trace_balance_counter(account, type, false), \
		.help = "Time in sched_balance_rq() for attempts of the " name " kind."), \
	COUNTER(name "_balance_calls", NULL, UNIT_COUNT, .counter = trace_balance_counter(account, type, true), \
		.help = "Attempts of the " name " kind that the trace timed.")
/* clang-format on */

static void add_all(struct column_sink *sink, const struct column_spec *specs, size_t count,
		    bool absent)
{
	for (size_t i = 0; i < count; i++) {
		struct column_spec spec = specs[i];

		spec.absent = absent;
		sink->add(sink, &spec);
	}
}

void trace_list_waits(const struct account *account, struct column_sink *sink)
{
	const struct column_spec waits = COUNTER(
		"waits", "WAITS", UNIT_COUNT, .counter = trace_counter(account, TRACE_WAITS),
		.help = "Waits for a CPU that ended, from a trace. A CPU has those that ended on "
			"it.");

	add_all(sink, &waits, 1, account->samples && !account_is_traced(account));
}

void trace_list_columns(const struct account *account, struct column_sink *sink)
{
	const struct trace_state *state = trace_state(account);
	/* clang-format off */
	const struct column_spec waits[] = {
		COUNTER("wasted_ns", "WASTED>=", UNIT_NS, .counter = trace_counter(account, TRACE_WASTED_NS),
			.help = WASTED_HELP),
		PERCENTILE("wait_p50_ns", "P50", 0.5, "The median wait." PERCENTILE_HELP),
		PERCENTILE("wait_p99_ns", "P99", 0.99, "The wait that 99% are at or below." PERCENTILE_HELP),
		PERCENTILE("wait_p999_ns", "P99.9", 0.999, "The wait that 99.9% are at or below." PERCENTILE_HELP),
		PERCENTILE("wait_max_ns", "MAX", 1, "The longest wait, exactly. "
			   "One that is still open counts at its length so far."),
		COUNTER("level_wasted_ns", "IDLE-THERE>=", UNIT_NS, .name = "wasted_ns",
			.counter = trace_move_counter(account, MOVES_WASTED_NS),
			.help = "wasted_ns, at the lowest level that joins the waiter's CPU and the idle one."),
		COUNTER("wakeup_moves", "WAKE-UP", UNIT_COUNT, .counter = trace_move_counter(account, MOVES_WAKEUP),
			.help = "Tasks that woke on these CPUs, and last ran on another that this level is the lowest to join."),
		COUNTER("fork_moves", "FORK", UNIT_COUNT, .counter = trace_move_counter(account, MOVES_FORK),
			.help = "The same, for tasks that were placed at a fork or an exec."),
		COUNTER("balancer_moves", "BALANCER", UNIT_COUNT, .counter = trace_move_counter(account, MOVES_BALANCER),
			.help = "The same, for the fair balancer's moves, active ones included."),
		COUNTER("other_moves", "OTHER", UNIT_COUNT, .counter = trace_move_counter(account, MOVES_OTHER),
			.help = "The same, for NUMA balancing, affinity, hotplug and the other scheduling classes."),
		{ "moves", "MOVES", UNIT_COUNT, "run", "wakeup_moves + fork_moves + balancer_moves + other_moves",
		  "Migrations to these CPUs that crossed this level, for any cause." },
		COUNTER("outside_moves", "FROM-OUTSIDE", UNIT_COUNT, .counter = { OF_CPU, (uint16_t)state->outside_group },
			.help = "Migrations to these CPUs from ones that no domain joins them to."),
	}, balancing[] = {
		BALANCING("busy", "BUSY-TOOK", TYPE_BUSY),
		BALANCING("idle", "IDLE-TOOK", TYPE_IDLE),
		BALANCING("newidle", "NEWIDLE-TOOK", TYPE_NEWIDLE),
		COUNTER("balance_ns", "BALANCING", UNIT_NS, "run", "busy_balance_ns + idle_balance_ns + newidle_balance_ns",
			"Time spent balancing, from a trace. It goes to the CPU that an attempt was for, though with "
			"NOHZ another may make it. It includes a part of the probe's own cost."),
	};
	/* clang-format on */

	/* Before its first sample, a run may yet be traced. */
	add_all(sink, waits, ARRAY_SIZE(waits), account->samples && !state->is_traced);
	add_all(sink, balancing, ARRAY_SIZE(balancing),
		account->samples && !account_has_probe(account, PROBE_TIMING));
}
