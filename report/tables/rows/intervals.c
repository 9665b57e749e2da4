#include "report/tables/rows/intervals.h"

void intervals_add(struct intervals *intervals, const struct view *view)
{
	struct frozen_interval *interval = vec_add(intervals);
	const struct scope total = view_total(view);
	struct column_list wanted = { 0 };

	view_columns(view, BY_TIME, &wanted);
	vec_for_each(key, &view->sort)
		*vec_add(&wanted) = key->column;
	interval->start = moment_of(view->window.from);
	interval->end = moment_of(view->window.to);
	interval->total.values = columns_evaluate(view->columns, &total);
	interval->total.complete = scope_complete(&total, OF_CPU);
	interval->domains_complete = scope_complete(&total, OF_DOMAIN);
	for (uint32_t id = 0; view->query->json && id < view->account->levels.len; id++) {
		const struct scope level = view_level(view, id);

		*vec_add(&interval->levels) =
			(struct frozen_row){ columns_evaluate(view->columns, &level),
					     scope_complete(&level, OF_DOMAIN) };
	}
	vec_free(&wanted);
}

void intervals_free(struct intervals *intervals)
{
	vec_for_each(interval, intervals) {
		vec_for_each(level, &interval->levels)
			free(level->values);
		vec_free(&interval->levels);
		free(interval->total.values);
	}
	vec_free(intervals);
}
