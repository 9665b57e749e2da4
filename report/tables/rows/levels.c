/* A row for each level, innermost first: its domains' counters, summed over the CPUs. */
#include "report/tables/table.h"
static const struct level *level_of(const struct row *row)
{
	return &row->scope.account->levels.at[row->scope.level];
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width, (void)ascii;
	level_put_name(out, level_of(row));
}

static void get_name_origin(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, name_origin_names[level_of(row)->origin]);
}

static void get_cpus(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_CPUS;
	view_level_cpus(row->view, row->scope.level, &datum->cpus);
}

static const struct identity_column identity[] = {
	{ row_get_level, "name", "level" },
	{ get_name_origin, "name_source", "name_source" },
	{ get_cpus, "cpus", "cpus" },
	{ 0 },
};

static const struct row_kind level_row = {
	.rank = RANK_LEVEL,
	.owner = OF_DOMAIN,
	.has_all_cpus = true,
	.put_label = put_label,
	.identity = identity,
};

static void build(struct table *table)
{
	const struct view *view = table->view;
	const struct levels *levels = &view->account->levels;
	AUTO_CPUSET struct cpuset cpus = { 0 };

	for (uint32_t i = 0; i < levels->len; i++) {
		view_level_cpus(view, levels->order[i], &cpus);
		if (view_shows_level(view, levels->order[i]) && !cpuset_empty(&cpus))
			table_add(table, &level_row, NO_ROW, view_level(view, levels->order[i]));
	}
}

static const char *const usual_columns[] = {
	"attempts",    "balanced",	     "failed", "pulled", "hot_pulled", "alb_pushed",
	"success_pct", "remote_wakeups_pct", NULL,
};

static const char *const traced_columns[] = {
	"attempts", "failed",	       "pulled",     "success_pct", "remote_wakeups_pct",
	"moves",    "level_wasted_ns", "balance_ns", NULL
};

const struct table_kind level_table = {
	.name = "level",
	.key = "levels",
	.obeys = OBEYS_LEVEL | OBEYS_COLUMNS,
	.heading = "LEVEL",
	.in_every_report = true,
	.rows = &level_row,
	.usual_columns = usual_columns,
	.traced_columns = traced_columns,
	.owners = OF_DOMAIN,
	.requested_owners = OF_DOMAIN,
	.build = build,
};
