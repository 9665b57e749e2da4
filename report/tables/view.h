/* A query resolved against a stretch of a run: which CPUs, which level and which columns. */
#ifndef TABLES_VIEW_H
#define TABLES_VIEW_H

#include "report/metrics/column_lists.h"
#include "report/sources/source.h"
#include "report/tables/query.h"

/* Scopes point into it, so it must stay where it was opened. */
struct view {
	const struct account *account;
	const struct columns *columns;
	const struct query *query;
	struct window window;
	VEC(uint32_t) cpus; /* ascending */
	uint32_t level;
	const char *cgroup;	   /* the path of --cgroup, or NULL */
	struct column_list fields; /* empty unless the query names some */
	struct sort_keys sort;
	const struct subject *subject;	   /* mostly NULL; else its tasks are the only ones */
	const struct intervals *intervals; /* for a table over time; see rows/intervals.h */
};

/* An error here is one of usage. Close the view either way. */
int view_open(struct view *view, const struct account *account, const struct columns *columns,
	      const struct query *query, struct window window, struct error *err);
void view_close(struct view *view);
#define AUTO_VIEW __attribute__((cleanup(view_close)))

static inline bool view_selects_cpu(const struct view *view, uint32_t cpu)
{
	return cpuset_empty(&view->query->cpus) || cpuset_has(&view->query->cpus, cpu);
}

/* With --per second, an amount is shown as its rate. */
static inline const struct column *view_shown_column(const struct view *view,
						     const struct column *column)
{
	return view->query->per == PER_SECOND && column->rate ? column->rate : column;
}

static inline bool view_shows_level(const struct view *view, uint32_t level)
{
	return view->level == ALL_LEVELS || view->level == level;
}

/* True if the rows of --by time sum the workload's threads, and not the CPUs. */
bool view_times_workload(const struct view *view);
struct selection view_selection(const struct view *view);
struct scope view_total(const struct view *view);
struct scope view_level(const struct view *view, uint32_t level);
struct scope view_member(const struct view *view, struct scope_member member);
/* True if the input leaves out selected CPUs of this span, or with NULL of the machine. */
bool view_lacks_cpus(const struct view *view, const struct span *span);
/* True if the CPU has a domain at the level, or had one within the window. */
bool view_cpu_has_level(const struct view *view, uint32_t cpu, uint32_t level);
void view_level_cpus(const struct view *view, uint32_t level, struct cpuset *cpus);

void view_cpus_in_state(const struct view *view, enum cpu_state state, struct cpuset *cpus);

#endif
