#include "report/tables/cpu_load.h"

#include "report/sources/cpu_time.h"
#include "report/sources/schedstat/book.h"

bool cpu_load_is_from_ran(const struct view *view)
{
	return !cpu_time_measured(view->account);
}

static struct value share_of(struct value ns, double whole_ns)
{
	struct value share = value_real(value_number(ns) / whole_ns);

	share.is_estimate = ns.is_estimate;
	share.bound = ns.bound && share.kind != VALUE_ABSENT;
	return share;
}

struct cpu_load cpu_load_of(const struct view *view, const struct scope *scope)
{
	const bool is_member = scope->kind == SCOPE_MEMBER;
	const bool is_estimate = !is_member && schedstat_state(view->account)->absent;
	const struct column *waited = columns_builtin(view->columns, "wait_ns");
	const double cpus_ns = scope_seconds(scope) * NS_PER_SECOND *
			       scope_sum(scope, waited->expr->counter).entries;
	struct cpu_load load = {
		.ran_ns = columns_value(view->columns, is_estimate ? "task_run_ns" : "rq_cpu_time",
					scope),
		.waited_ns = column_value(waited, scope),
		.from_ran = is_member || cpu_load_is_from_ran(view),
		.is_estimate = is_estimate,
	};

	load.busy_pct = load.from_ran ? share_of(load.ran_ns, cpus_ns / 100)
				      : columns_value(view->columns, "busy_pct", scope);
	load.waiting = share_of(load.waited_ns, cpus_ns);
	return load;
}
