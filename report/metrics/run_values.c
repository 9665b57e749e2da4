#include "report/metrics/run_values.h"

#include <math.h>

#include "report/metrics/idle_share.h"
#include "report/sources/threads/workload_waits.h"

static struct value seconds_if(bool known, uint64_t ns)
{
	return known ? value_real((double)ns / NS_PER_SECOND) : (struct value){ 0 };
}

static void list_workload_waits(struct run_values *values, const struct selection *selection)
{
	const bool is_whole = !trace_losses(selection->account, selection->window, LOST_WAITS) &&
			      !trace_losses(selection->account, selection->window, LOST_THREADS);
	struct run_value p99 = { "workload_wait_p99_ns", { UNIT_NS }, .per = "wait" },
			 max = { "workload_wait_max_ns", { UNIT_NS }, .per = "wait" };
	AUTO_HISTOGRAM struct histogram waits = { 0 };
	const bool is_too_low = workload_add_histogram(&waits, selection);

	if (waits.len && is_whole) {
		p99.value = value_count(histogram_quantile(&waits, 0.99));
		max.value = value_count(waits.max);
		p99.value.bound = max.value.bound = is_too_low;
	}
	*vec_add(values) = p99;
	*vec_add(values) = max;
}

void run_values_list(struct run_values *values, const struct scores *scores,
		     const struct selection *selection, const struct scope *cpus)
{
	const struct account *account = selection->account;
	const struct window *window = selection->window;
	const bool is_whole = run_is_whole(account->info);
	const struct outcome *outcome = &account->info->outcome;
	const struct run_value all[] = {
		{ "workload_seconds",
		  { UNIT_SECONDS },
		  seconds_if(outcome->has_status && is_whole, outcome->elapsed_ns) },
		{ "seconds",
		  { UNIT_NUMBER, "s" },
		  seconds_if(account->timed, window_cell(window, CELL_ELAPSED)) },
		{ "jiffies", { UNIT_COUNT }, value_count(window_cell(window, CELL_JIFFIES)) },
	};

	vec_for_each(score, scores)
		*vec_add(values) = (struct run_value){ score->name, unit_of_score(score),
						       value_real(run_score(account->info, score)),
						       .is_score = true };
	array_for_each(value, all)
		*vec_add(values) = *value;
	list_workload_waits(values, selection);
	*vec_add(values) = (struct run_value){
		"idle_time_pct", { UNIT_PERCENT }, idle_pct(cpus), .per = "CPU time"
	};
}

const char *run_value_help(const char *key)
{
	/* clang-format off */
	static const char *const helps[][2] = {
		{ "workload_seconds", "The time from the command's start to its exit. A run without a command has none, and nor has a part of a run." },
		{ "workload_wait_p99_ns", "The 99th percentile of the workload's waits, within 6.25%. It needs a trace." },
		{ "workload_wait_max_ns", "The workload's longest wait. It needs a trace." },
		{ "idle_time_pct", "The share of the time that the CPUs were idle. For text and perf.data it is an estimate, from the run time." },
		{ "seconds", "The run's length. Text and perf.data need --hz for it." },
		{ "jiffies", "The run's length in the kernel's ticks." },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(helps); i++)
		if (streq(key, helps[i][0]))
			return helps[i][1];
	return NULL;
}

bool is_run_value(const char *key)
{
	return streq(key, "seconds") || streq(key, "jiffies") || streq(key, "idle_time_pct") ||
	       substr_starts(substr_of(key), "workload_");
}

struct value run_values_get(const struct run_values *values, const char *key)
{
	vec_for_each(value, values)
		if (streq(value->key, key))
			return value->value;
	return (struct value){ 0 };
}
