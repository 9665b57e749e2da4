#include "parse/schedstat/fields.h"

const char *const idle_type_names[NR_IDLE_TYPES] = { "busy", "idle", "newidle" };

const struct field cpu_fields[NR_CPU_FIELDS] = {
	[CPU_RQ_CPU_TIME] = { "rq_cpu_time", 15, 17, 64, true,
			      "Time that tasks ran. A CPU books it only when a task is switched "
			      "out, so there it is not utilisation: a task that keeps its CPU "
			      "shows nothing until it stops. A thread's own is kept up to date." },
	[CPU_RUN_DELAY] = { "run_delay", 15, 17, 64, true,
			    "Time that tasks were runnable but not running, summed over the tasks. "
			    "It is booked when a wait ends, and includes time throttled by a "
			    "cgroup quota. From Linux 6.12, the sleep of a task that is migrated "
			    "just after it blocks can be booked as waiting too." },
	[CPU_PCOUNT] = { "pcount", 15, 17, 64, false,
			 "Slices: turns on the CPU given to a task that was waiting for it." },
	[CPU_YLD_COUNT] = { "yld_count", 15, 17, 32, false,
			    "Calls of sched_yield(), and directed yields that succeeded." },
	[CPU_SCHED_COUNT] = { "sched_count", 15, 17, 32, false,
			      "Entries into the scheduler, whether or not it switched tasks." },
	[CPU_SCHED_GOIDLE] = { "sched_goidle", 15, 17, 32, false,
			       "Times that the scheduler chose the idle task. Linux 6.1 also "
			       "counts staying idle." },
	[CPU_TTWU_COUNT] = { "ttwu_count", 15, 17, 32, false,
			     "Wake-ups made by this CPU, its interrupts and timers included. A new "
			     "task's first run is not one." },
	[CPU_TTWU_LOCAL] = { "ttwu_local", 15, 17, 32, false,
			     "Wake-ups that put the woken task on the waker's own CPU." },
};

/* clang-format off */
#define LB_FIELD(type, prefix, field, name, since, until, help) \
	[DOMAIN_LB(type, field)] = { prefix "_lb_" name, since, until, 32, false, help }

#define LB_BLOCK(type, prefix, when, gained_help) \
	LB_FIELD(type, prefix, LB_COUNT, "count", 15, 17, \
		"Attempts to pull tasks, made " when "."), \
	LB_FIELD(type, prefix, LB_BALANCED, "balanced", 15, 17, \
		"Attempts that ended with nothing to do. That includes \"not this CPU's turn\" " \
		"and \"every candidate is pinned\", so it does not measure balance."), \
	LB_FIELD(type, prefix, LB_FAILED, "failed", 15, 17, \
		"Attempts that chose a source queue and moved nothing. Its tasks were " \
		"running, cache-hot, too big for the gap, or partly pinned."), \
	LB_FIELD(type, prefix, LB_IMBALANCE, "imbalance", 15, 16, \
		"Sum of the amounts that attempts wanted to move. It mixes load, utilisation " \
		"and task counts, and grows again on each retry: read it as zero or not zero."), \
	LB_FIELD(type, prefix, LB_IMBALANCE_LOAD, "imbalance_load", 17, 17, \
		"Sum of the load that attempts wanted to move. A task at nice 0 is about 1024."), \
	LB_FIELD(type, prefix, LB_IMBALANCE_UTIL, "imbalance_util", 17, 17, \
		"Sum of the utilisation that attempts wanted to move. A full CPU is about 1024."), \
	LB_FIELD(type, prefix, LB_IMBALANCE_TASK, "imbalance_task", 17, 17, \
		"Sum of the task counts that attempts wanted to move. " \
		"One call can add about 2^31 through an unsigned subtraction in the kernel."), \
	LB_FIELD(type, prefix, LB_IMBALANCE_MISFIT, "imbalance_misfit", 17, 17, \
		"Attempts to move a task that is too big for its CPU's capacity."), \
	LB_FIELD(type, prefix, LB_GAINED, "gained", 15, 17, \
		"Tasks pulled by these attempts." gained_help), \
	LB_FIELD(type, prefix, LB_HOT_GAINED, "hot_gained", 15, 17, \
		"Tasks pulled although cache-hot, after repeated failures. Kernels from before " \
		"February 2025 also count hot tasks that then stayed."), \
	LB_FIELD(type, prefix, LB_NOBUSYQ, "nobusyq", 15, 17, \
		"Attempts that found a busier group but no usable queue in it. " \
		"They also count as balanced."), \
	LB_FIELD(type, prefix, LB_NOBUSYG, "nobusyg", 15, 17, \
		"Attempts that found no busier group. They also count as balanced.")
/* clang-format on */

const struct field domain_fields[NR_DOMAIN_FIELDS] = {
	LB_BLOCK(TYPE_BUSY, "busy", "from the tick while the CPU was running a task", ""),
	LB_BLOCK(TYPE_IDLE, "idle", "periodically for an idle CPU",
		 " It includes alb_pushed, whichever kind of attempt asked for the push."),
	LB_BLOCK(TYPE_NEWIDLE, "newidle", "as the CPU was about to go idle", ""),
	[DOMAIN_ALB_COUNT] = { "alb_count", 15, 17, 32, false,
			       "Active balances: times that a busy CPU was stopped to push a task "
			       "here." },
	[DOMAIN_ALB_FAILED] = { "alb_failed", 15, 17, 32, false,
				"Active balances that moved nothing." },
	[DOMAIN_ALB_PUSHED] = { "alb_pushed", 15, 17, 32, false,
				"Tasks moved by active balances. They are in idle_lb_gained too." },
	[DOMAIN_TTWU_WAKE_REMOTE] = { "ttwu_wake_remote", 15, 17, 32, false,
				      "Wake-ups that put the woken task on another CPU, booked to "
				      "the waker's lowest domain that holds both. It measures "
				      "distance from the waker, not migration." },
	[DOMAIN_TTWU_MOVE_AFFINE] = { "ttwu_move_affine", 15, 17, 32, false,
				      "Wake-ups that preferred the waker's CPU to the task's "
				      "previous one, booked to the lowest wake-affine domain that "
				      "holds both." },
};

const struct line_layout cpu_line_layout = {
	{ CPU_YLD_COUNT, DEAD_FIELD, CPU_SCHED_COUNT, CPU_SCHED_GOIDLE, CPU_TTWU_COUNT,
	  CPU_TTWU_LOCAL, CPU_RQ_CPU_TIME, CPU_RUN_DELAY, CPU_PCOUNT },
	9,
};

struct line_layout domain_line_layout(unsigned layout)
{
	static const uint8_t idle_first[] = { TYPE_IDLE, TYPE_BUSY, TYPE_NEWIDLE };
	static const uint8_t tail[] = {
		DOMAIN_ALB_COUNT,
		DOMAIN_ALB_FAILED,
		DOMAIN_ALB_PUSHED,
		DEAD_FIELD,
		DEAD_FIELD,
		DEAD_FIELD, /* sbe_* */
		DEAD_FIELD,
		DEAD_FIELD,
		DEAD_FIELD, /* sbf_* */
		DOMAIN_TTWU_WAKE_REMOTE,
		DOMAIN_TTWU_MOVE_AFFINE,
		DEAD_FIELD, /* ttwu_move_balance */
	};
	struct line_layout line = { 0 };

	for (unsigned block = 0; block < NR_IDLE_TYPES; block++) {
		const unsigned type = layout == 15 ? idle_first[block] : block;

		for (unsigned i = DOMAIN_LB(type, 0); i < DOMAIN_LB(type, NR_LB_FIELDS); i++)
			if (field_in_layout(&domain_fields[i], layout))
				line.field[line.columns++] = (uint8_t)i;
	}
	for (size_t i = 0; i < sizeof(tail); i++)
		line.field[line.columns++] = tail[i];
	return line;
}
