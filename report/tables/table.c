#include "report/tables/table.h"

struct row *table_add(struct table *table, enum row_kind kind, uint32_t parent, struct scope scope)
{
	const uint32_t id = (uint32_t)table->rows.len;
	uint32_t sibling = id - 1, depth = 0;

	while (sibling != NO_ROW && sibling != parent && table->rows.at[sibling].parent != parent)
		sibling = table->rows.at[sibling].parent;
	if (sibling != parent && sibling != NO_ROW)
		table->rows.at[sibling].last = false;
	for (uint32_t above = parent; above != NO_ROW;
	     above = table->rows.at[above].parent, depth++)
		table->rows.at[above].size++;
	*vec_add(&table->rows) =
		(struct row){ kind, scope, id, parent, depth, .size = 1, .last = true };
	return vec_last(&table->rows);
}

void table_levels(struct table *table, const struct view *view)
{
	const struct levels *levels = &view->account->levels;
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (uint32_t i = 0; i < levels->len; i++) {
		view_level_cpus(view, levels->order[i], &cpus);
		if (view_shows_level(view, levels->order[i]) && !cpuset_empty(&cpus))
			table_add(table, ROW_LEVEL, NO_ROW, view_level(view, levels->order[i]));
	}
}

void table_cpus(struct table *table, const struct view *view)
{
	const struct scope total = view_total(view);

	vec_for_each(cpu, &view->cpus)
		if (hierarchy_cpu(&view->account->hierarchy, *cpu)->state != CPU_ABSENT)
			table_add(table, ROW_CPU, NO_ROW, scope_narrow(&total, cpu, 1));
}

void table_intervals(struct table *table, const struct view *view,
		     const struct intervals *intervals)
{
	struct scope scope = view_total(view);

	vec_for_each(interval, intervals) {
		scope.stored = interval->total.values;
		table_add(table, ROW_INTERVAL, NO_ROW, scope)->interval = interval;
	}
}

static void add_thread(void *context, const struct thread *thread)
{
	struct table *table = context;
	struct thread_row *row = vec_add(&table->threads);

	*row = (struct thread_row){ *thread->latest, thread->number, thread->has_gap };
	memcpy(row->latest.values, thread->counters, sizeof(row->latest.values));
}

static int most_waiting_first(const void *left, const void *right)
{
	const struct thread_row *a = left, *b = right;
	const int order = COMPARE(b->latest.values[CPU_RUN_DELAY], a->latest.values[CPU_RUN_DELAY]);

	return order ? order : COMPARE(a->number, b->number);
}

void table_threads(struct table *table, const struct view *view)
{
	const struct selection selection = view_selection(view);
	struct scope scope = { SCOPE_MEMBER, .account = view->account, .window = &view->window,
			       .level = ALL_LEVELS };

	threads_visit(&selection, add_thread, table);
	vec_sort(&table->threads, most_waiting_first);
	vec_for_each(thread, &table->threads) {
		scope.member = (struct scope_member){ threads_counters(view->account),
						      thread->latest.values, NR_RUNTIME_FIELDS,
						      thread->has_gap };
		table_add(table, ROW_THREAD, NO_ROW, scope)->thread = &thread->latest;
	}
}

void table_buses(struct table *table, const struct view *view)
{
	const struct account *account = view->account;
	AUTO_CPUSET struct cpuset handles = { 0 }, left = { 0 };
	struct scope scope = { SCOPE_MACHINE, .account = account, .window = &view->window,
			       .level = ALL_LEVELS };

	events_bus_cpus(account, &handles);
	if (!run_has_bus_events(account->info))
		return;
	/* Reserved at once, as the scopes point into it. */
	vec_reserve(&table->members, account->hierarchy.cpus.len + cpuset_count(&handles));
	for (uint32_t cpu = 0; cpu < account->hierarchy.cpus.len; cpu++)
		*vec_add(&table->members) = cpu;
	scope.cpus = table->members.at;
	scope.nr_cpus = (uint32_t)table->members.len;
	table_add(table, ROW_BUS, NO_ROW, scope);

	scope.kind = SCOPE_BUS;
	cpuset_copy(&left, &handles);
	while (!cpuset_empty(&left) &&
	       hierarchy_package(&account->hierarchy, cpuset_next(&left, 0))) {
		const struct span *package =
			hierarchy_package(&account->hierarchy, cpuset_next(&left, 0));

		if (cpuset_subset(&handles, &package->cpus))
			break;
		scope.cpus = table->members.at + table->members.len;
		cpuset_for_each(cpu, &left)
			if (cpuset_has(&package->cpus, cpu))
				*vec_add(&table->members) = cpu;
		scope.nr_cpus = (uint32_t)(table->members.at + table->members.len - scope.cpus);
		table_add(table, ROW_BUS, 0, scope)->span = package;
		cpuset_remove(&left, &package->cpus);
	}
}

void table_by(struct table *table, const struct view *view, enum grouping by,
	      const struct intervals *intervals)
{
	if (by == BY_LEVEL)
		table_levels(table, view);
	else if (by == BY_CPU)
		table_cpus(table, view);
	else if (by == BY_TIME)
		table_intervals(table, view, intervals);
	else if (by == BY_THREAD)
		table_threads(table, view);
	else
		table_tree(table, view, 0);
	if (view->sort.len)
		table_sort(table, &view->sort);
}

uint32_t table_depth(const struct table *table)
{
	uint32_t deepest = 0;

	vec_for_each(row, &table->rows)
		deepest = MAX(deepest, row->depth);
	return deepest;
}

void table_free(struct table *table)
{
	vec_free(&table->rows);
	vec_free(&table->members);
	vec_free(&table->threads);
}

bool row_complete(const struct row *row, unsigned owners)
{
	if (row->interval)
		return (!(owners & OF_CPU) || row->interval->total.complete) &&
		       (!(owners & OF_DOMAIN) || row->interval->domains_complete);
	return scope_complete(&row->scope, row->kind == ROW_LEVEL ? OF_DOMAIN : owners);
}
