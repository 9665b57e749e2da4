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
		if (hierarchy_cpu(&view->account->hierarchy, *cpu)->state != CPU_HOLE)
			table_add(table, ROW_CPU, NO_ROW, scope_narrow(&total, cpu, 1));
}

void table_intervals(struct table *table, const struct view *view,
		     const struct intervals *intervals)
{
	struct scope scope = view_total(view);

	vec_for_each(interval, intervals) {
		scope.frozen = interval->total.values;
		table_add(table, ROW_INTERVAL, NO_ROW, scope)->interval = interval;
	}
}

void table_threads(struct table *table, const struct view *view)
{
	const struct account *account = view->account;
	struct sort_key by_wait = { columns_get(view->columns, "run_delay"), true };
	struct scope scope = { SCOPE_THREADS, account, &view->window, .count = 1,
			       .level = ALL_LEVELS };

	vec_extend(&table->members, account->threads.len);
	for (uint32_t i = 0; i < account->threads.len; i++) {
		table->members.at[i] = i;
		scope.members = &table->members.at[i];
		if (scope_tally(&scope, counter_of_cpu(CPU_RUN_DELAY)).counted &&
		    (cpuset_empty(&view->query->cpus) ||
		     cpuset_intersects(&view->query->cpus, &account->threads.at[i].allowed->cpus)))
			table_add(table, ROW_THREAD, NO_ROW, scope);
	}
	table_sort(table, &(struct sort_keys){ &by_wait, 1 });
	for (uint32_t i = 0; i < table->rows.len; i++)
		table->rows.at[i].id = i;
}

static const struct span *package_of(const struct account *account, uint32_t cpu)
{
	return cpu < account->packages.len ? account->packages.at[cpu] : NULL;
}

void table_buses(struct table *table, const struct view *view)
{
	const struct account *account = view->account;
	AUTO_CPUSET struct cpuset handles = { 0 }, left = { 0 };
	struct scope scope = { SCOPE_MACHINE, account, &view->window, .level = ALL_LEVELS };

	for (size_t i = 0; i < run_events(account->info)->len; i++) {
		const struct group *group = &account->ledger.groups.at[GROUP_EVENTS + i];

		for (uint32_t cpu = 0;
		     run_events(account->info)->at[i].pmu && cpu < group->lines.len; cpu++)
			if (group->lines.at[cpu].whole)
				cpuset_add(&handles, cpu);
	}
	if (!run_has_bus_events(account->info))
		return;
	/* Reserved at once, as the scopes point into it. */
	vec_reserve(&table->members, account->hierarchy.cpus.len + cpuset_count(&handles));
	for (uint32_t cpu = 0; cpu < account->hierarchy.cpus.len; cpu++)
		*vec_add(&table->members) = cpu;
	scope.members = table->members.at;
	scope.count = (uint32_t)table->members.len;
	table_add(table, ROW_BUS, NO_ROW, scope);

	scope.kind = SCOPE_BUS;
	cpuset_copy(&left, &handles);
	while (!cpuset_empty(&left) && package_of(account, cpuset_next(&left, 0))) {
		const struct span *package = package_of(account, cpuset_next(&left, 0));

		if (cpuset_subset(&handles, &package->cpus))
			break;
		scope.members = table->members.at + table->members.len;
		cpuset_for_each(cpu, &left)
			if (cpuset_has(&package->cpus, cpu))
				*vec_add(&table->members) = cpu;
		scope.count = (uint32_t)(table->members.at + table->members.len - scope.members);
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
}

bool row_complete(const struct row *row, unsigned owners)
{
	if (row->interval)
		return (!(owners & OF_CPU) || row->interval->total.complete) &&
		       (!(owners & OF_DOMAIN) || row->interval->domains_complete);
	return scope_complete(&row->scope, row->kind == ROW_LEVEL ? OF_DOMAIN : owners);
}
