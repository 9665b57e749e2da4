#include "schedstats/ignored_options.h"

#include "report/tables/kinds.h"
#include "report/tables/rows/domains.h"
#include "report/tables/rows/intervals.h"

static int refuse(const struct table_kind *table, const char *name, enum table_option option,
		  struct error *err)
{
	AUTO_BUF struct buf others = { 0 };

	list_for_each(kind, table_kinds)
		if (kind->obeys & option)
			buf_printf(&others, "%s%s", others.len ? "|" : "", kind->name);
	return error_set(err, "%s does nothing to the table by %s; it is for --by %s", name,
			 table->name, buf_str(&others));
}

int refuse_ignored_options(const struct options *options, struct error *err)
{
	const struct query *query = &options->query;
	const bool is_nested = query->detail == DETAIL_EVERYTHING;
	const bool is_summary = query->detail == DETAIL_USUAL && !query->fields && !query->sort;
	const struct table_kind *table = query->by || is_summary ? query->by : &domain_table;
	/* Nested data has the findings and the other tables too, and --fail-on has the findings. */
	const bool has_more = is_nested || options->fail_on.len;
	const struct {
		const char *name;
		enum table_option option;
		bool is_given;
	} uses[] = {
		{ "--level", OBEYS_LEVEL, query->level && !is_nested },
		{ "--cgroup", OBEYS_CGROUP, query->threads.cgroup && !has_more },
		{ "-p", OBEYS_PID, query->threads.pid && !has_more },
		{ "--tasks", OBEYS_TASKS, query->threads.tasks == TASKS_WORKLOAD },
		{ "--clock", OBEYS_CLOCK, query->clock && !is_nested },
		{ "--fields", OBEYS_COLUMNS, query->fields },
		{ "--sort", OBEYS_COLUMNS, query->sort },
		{ "--metric", OBEYS_COLUMNS, query->metrics.len && !is_nested },
		{ "--per", OBEYS_COLUMNS, query->per == PER_SECOND },
	};

	if (is_nested && (query->fields || query->sort || query->per == PER_SECOND))
		return error_set(err,
				 "--%s has every field, as a total and unsorted, so it takes no "
				 "--fields, --sort or --per; --csv does",
				 options->format->name);
	if (query->by && query->by->for_workload && query_picks_workload(query) && query->level &&
	    !is_nested)
		return error_set(err, "the workload's threads have no levels: drop --level");
	if (query->step_ns && query->by != &interval_table)
		return error_set(err, "--step merges the rows of --by time: give that too");
	if (query->by && query->by->for_workload && query_names_workload(query) &&
	    !query_picks_workload(query) && !has_more)
		return error_set(err, "--tasks all sums every task, so %s does nothing: drop one",
				 query->threads.pid ? "-p" : "--cgroup");
	array_for_each(use, uses)
		if (table && use->is_given && !(table->obeys & use->option))
			return refuse(table, use->name, use->option, err);
	return 0;
}
