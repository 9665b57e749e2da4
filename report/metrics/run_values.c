#include "report/metrics/run_values.h"

static struct value seconds_if(bool known, uint64_t ns)
{
	return known ? value_real((double)ns / NS_PER_SECOND) : (struct value){ 0 };
}

void run_values_list(struct run_values *values, const struct account *account,
		     const struct window *window)
{
	const struct outcome *outcome = &account->info->outcome;
	const struct run_value all[] = {
		{ "workload_seconds",
		  { UNIT_NUMBER, "s" },
		  seconds_if(outcome->has_status, outcome->elapsed_ns) },
		{ "seconds",
		  { UNIT_NUMBER, "s" },
		  seconds_if(account->timed, window_cell(window, CELL_ELAPSED)) },
		{ "jiffies", { UNIT_COUNT }, value_count(window_cell(window, CELL_JIFFIES)) },
	};

	array_for_each(value, all)
		*vec_add(values) = *value;
}

struct value run_values_get(const struct run_values *values, const char *key)
{
	vec_for_each(value, values)
		if (streq(value->key, key))
			return value->value;
	return (struct value){ 0 };
}
