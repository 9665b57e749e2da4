#include "report/tables/table_columns.h"

#include "report/sources/cpu_time.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/trace/book.h"

void requested_columns(const struct view *view, unsigned owners, struct column_list *list)
{
	vec_for_each(entry, &view->columns->all) {
		const struct column *column = *entry;
		const unsigned uses = column->expr->owners;

		if (column->requested &&
		    (uses & OF_BUS ? owners & OF_BUS : (uses ? uses : OF_CPU) & owners))
			*vec_add(list) = column;
	}
}

static void every_column(const struct view *view, unsigned owners, struct column_list *list)
{
	vec_for_each(entry, &view->columns->all) {
		const struct column *column = *entry;

		if (column->kind != COLUMN_RATE && column_exists(column) &&
		    (!(column->expr->owners & OF_BUS) || owners & OF_BUS) &&
		    (column->expr->owners & owners || column->kind == COLUMN_USER))
			*vec_add(list) = column;
	}
}

static void usual_columns(const struct table_kind *kind, const struct view *view,
			  struct column_list *list)
{
	static const char *const without_schedstat[] = { "task_run_ns", "wait_ns",   "irq_pct",
							 "softirq_pct", "steal_pct", NULL };
	static const char *const traced_without_schedstat[] = {
		"wait_ns", "waits", "wait_p99_ns", "wait_max_ns", "wasted_ns", "moves", NULL
	};
	const bool is_traced = account_is_traced(view->account) && kind->traced_columns;

	if (!kind->usual_columns)
		return;
	/* Without /proc/stat, run time is the nearest thing to busy time. */
	if (kind->owners & OF_CPU)
		*vec_add(list) = columns_builtin(view->columns, cpu_time_measured(view->account)
									? "busy_pct"
									: "rq_cpu_time");
	if (kind->owners & OF_CPU && schedstat_state(view->account)->absent)
		columns_append_builtin(view->columns,
				       is_traced ? traced_without_schedstat : without_schedstat,
				       list);
	else
		columns_append_builtin(view->columns,
				       is_traced ? kind->traced_columns : kind->usual_columns,
				       list);
	requested_columns(view, kind->requested_owners, list);
}

void table_columns(const struct table_kind *kind, const struct view *view, struct column_list *list)
{
	const bool is_only_table = kind == view->query->by;

	if (kind->for_workload && view_times_workload(view))
		kind = kind->for_workload;
	vec_for_each(field, &view->fields)
		*vec_add(list) = *field;
	if (!view->fields.len) {
		if (query_wants_all_columns(view->query) && kind->owners)
			every_column(view, kind->owners, list);
		else
			usual_columns(kind, view, list);
		/* Without its sort keys, a sorted table would look out of order. */
		vec_for_each(key, &view->sort)
			if (column_list_place(list, key->column) == list->len)
				*vec_add(list) = key->column;
		vec_for_each(column, &view->columns->all)
			if (is_only_table && (*column)->kind == COLUMN_USER &&
			    column_list_place(list, *column) == list->len)
				*vec_add(list) = *column;
	}
	vec_for_each(column, list)
		*column = view_shown_column(view, *column);
}
