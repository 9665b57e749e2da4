#include "report/tables/view.h"

#include "parse/sources/events.h"
#include "report/sources/cgroups.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/threads/threads.h"

/* Gives the level that a user's word names, or NO_LEVEL. */
static uint32_t find_level(const struct levels *levels, const char *name, struct error *err)
{
	AUTO_FREE char *plain = xstrndup(name, strcspn(name, "?"));
	struct nearest nearest = { name };

	for (uint32_t id = 0; id < levels->len; id++) {
		if (level_names_agree(levels->at[id].name, plain))
			return id;
		nearest_offer(&nearest, levels->at[id].name);
	}
	nearest_describe(&nearest, "level", err);
	return NO_LEVEL;
}

static int no_such_cpus(const struct view *view, struct error *err)
{
	AUTO_CPUSET struct cpuset listed = { 0 };
	AUTO_BUF struct buf has = { 0 };

	cpuset_copy(&listed, &view->account->hierarchy.listed);
	cpuset_put_phrase(&has, &listed);
	return error_set(err, "-C selects no CPU: %s has %s", view->account->info->label,
			 buf_str(&has));
}

static bool has_workload(const struct view *view)
{
	const struct selection selection = view_selection(view);

	return selection_has_workload(&selection);
}

/* Scripts name their fields or a format, and events and -C are about CPUs. */
static bool is_plain(const struct view *view)
{
	const struct query *query = view->query;

	return query->detail == DETAIL_USUAL && !query->fields && !query->sort && !query->level &&
	       !query->metrics.len && !query->all && cpuset_empty(&query->cpus) &&
	       !run_events(view->account->info)->len;
}

bool view_times_workload(const struct view *view)
{
	return query_picks_workload(view->query) ||
	       (view->query->threads.tasks != TASKS_ALL && has_workload(view) &&
		run_has_threads(view->account->info) && is_plain(view));
}

int view_open(struct view *view, const struct account *account, const struct columns *columns,
	      const struct query *query, struct window window, struct error *err)
{
	*view = (struct view){ account, columns, query, window, .level = ALL_LEVELS };
	for (uint32_t cpu = 0; cpu < account->hierarchy.cpus.len; cpu++)
		if (account->hierarchy.cpus.at[cpu].state != CPU_UNKNOWN &&
		    view_selects_cpu(view, cpu))
			*vec_add(&view->cpus) = cpu;
	if (!view->cpus.len)
		return no_such_cpus(view, err);
	if (query->fields && columns_parse_list(columns, query->fields, &view->fields, err) < 0)
		return -1;
	if (query->sort && columns_parse_sort(columns, query->sort, &view->sort, err) < 0)
		return -1;
	if (query->step_ns && !account->timed)
		return error_set(err, "%s has no clock, so --step needs timestamps and --hz",
				 account->info->label);
	if (query->per == PER_SECOND && !account->timed)
		return error_set(err,
				 account->lacks_timestamps ? "%s has no timestamps, and so no rates"
							   : "%s has no clock, so rates need --hz",
				 account->info->label);
	view->cgroup =
		query->threads.cgroup ? cgroups_resolve(account, query->threads.cgroup, err) : NULL;
	if (query->threads.cgroup && !view->cgroup)
		return -1;
	if (query->threads.tasks == TASKS_WORKLOAD && !has_workload(view))
		return error_set(err,
				 "--tasks workload: %s has no workload; -p or --cgroup picks one",
				 account->info->label);
	if (query->level)
		view->level = find_level(&account->levels, query->level, err);
	return query->level && view->level == NO_LEVEL ? -1 : 0;
}

void view_close(struct view *view)
{
	vec_free(&view->cpus);
	vec_free(&view->fields);
	vec_free(&view->sort);
}

bool view_lacks_cpus(const struct view *view, const struct span *span)
{
	return hierarchy_lacks_cpus(&view->account->hierarchy, &view->query->cpus, span);
}

struct scope view_total(const struct view *view)
{
	return (struct scope){
		.kind = cpuset_empty(&view->query->cpus) ? SCOPE_MACHINE : SCOPE_CPUS,
		.account = view->account,
		.window = &view->window,
		.cpus = view->cpus.at,
		.nr_cpus = (uint32_t)view->cpus.len,
		.level = view->level,
		.partial = view_lacks_cpus(view, NULL),
	};
}

struct scope view_level(const struct view *view, uint32_t level)
{
	struct scope scope = view_total(view);

	scope.kind = SCOPE_LEVEL;
	scope.level = level;
	return scope;
}

struct scope view_member(const struct view *view, struct scope_member member)
{
	return (struct scope){ SCOPE_MEMBER, .account = view->account, .window = &view->window,
			       .level = ALL_LEVELS, .member = member };
}

struct selection view_selection(const struct view *view)
{
	return (struct selection){ view->account,      &view->window,
				   view->cpus.at,      view->cpus.len,
				   &view->query->cpus, view->level,
				   view->cgroup,       view->query->threads.tasks == TASKS_ALL,
				   view->subject };
}

bool view_cpu_has_level(const struct view *view, uint32_t cpu, uint32_t level)
{
	const struct scope scope = { SCOPE_CPUS,
				     .account = view->account,
				     .window = &view->window,
				     .cpus = &cpu,
				     .nr_cpus = 1,
				     .level = level };

	return hierarchy_span(&view->account->hierarchy, cpu, level) ||
	       scope_sum(&scope, schedstat_domain_counter(view->account, 0)).entries;
}

void view_level_cpus(const struct view *view, uint32_t level, struct cpuset *cpus)
{
	cpuset_clear(cpus);
	vec_for_each(cpu, &view->cpus)
		if (view_cpu_has_level(view, *cpu, level))
			cpuset_add(cpus, *cpu);
}

void view_cpus_in_state(const struct view *view, enum cpu_state state, struct cpuset *cpus)
{
	cpuset_clear(cpus);
	vec_for_each(cpu, &view->cpus)
		if (hierarchy_cpu(&view->account->hierarchy, *cpu)->state == state)
			cpuset_add(cpus, *cpu);
}
