/* Bus and uncore events: a row for the machine, then for each package if there are several. */
#include "report/sources/events.h"
#include "report/tables/table.h"

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)ascii;
	buf_puts(out, row->span ? "package " : "machine");
	if (row->span)
		cpuset_put_short(out, &row->span->cpus, list_width);
}

static void get_extent(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row->span ? "package" : "machine");
}

static void get_level(const struct row *row, struct datum *datum)
{
	(void)row;
	datum_set_text(datum, "bus");
}

/* In flat data these rows follow the domains, and so have the domains' keys. */
static const struct identity_column identity[] = {
	{ get_extent, "scope" },
	{ get_level, NULL, "level" },
	{ row_get_span, "cpus", "span" },
	{ 0 },
};

static const struct row_kind bus_row = {
	.rank = RANK_OTHER,
	.owner = OF_BUS,
	.put_label = put_label,
	.identity = identity,
};

static void add_row(struct table *table, enum scope_kind kind, const struct cpuset *cpus,
		    const struct span *package)
{
	const struct scope scope = {
		.kind = kind,
		.account = table->view->account,
		.window = &table->view->window,
		.cpus = table->cpus.at + table->cpus.len,
		.nr_cpus = cpuset_count(cpus),
		.level = ALL_LEVELS,
	};

	cpuset_for_each(cpu, cpus)
		*vec_add(&table->cpus) = cpu;
	table_add(table, &bus_row, package ? 0 : NO_ROW, scope)->span = package;
}

static void build(struct table *table)
{
	const struct account *account = table->view->account;
	AUTO_CPUSET struct cpuset opened_on = { 0 }, left = { 0 }, cpus = { 0 };

	if (!run_has_bus_events(account->info))
		return;
	events_bus_cpus(account, &opened_on);
	/* Reserved at once, as the scopes point into it. */
	vec_reserve(&table->cpus, account->hierarchy.cpus.len + cpuset_count(&opened_on));
	for (uint32_t cpu = 0; cpu < account->hierarchy.cpus.len; cpu++)
		cpuset_add(&cpus, cpu);
	add_row(table, SCOPE_MACHINE, &cpus, NULL);

	cpuset_copy(&left, &opened_on);
	while (!cpuset_empty(&left)) {
		const struct span *package =
			hierarchy_package(&account->hierarchy, cpuset_next(&left, 0));

		if (!package || cpuset_subset(&opened_on, &package->cpus))
			break;
		cpuset_copy(&cpus, &left);
		cpuset_and(&cpus, &package->cpus);
		add_row(table, SCOPE_BUS, &cpus, package);
		cpuset_remove(&left, &package->cpus);
	}
}

const struct table_kind bus_table = {
	.key = "pmus",
	.heading = "BUS",
	.rows = &bus_row,
	.build = build,
};
