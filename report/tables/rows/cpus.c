#include "report/tables/rows/cpus.h"

#include "parse/sources/topology.h"
#include "report/tables/core_text.h"

const struct hierarchy_cpu *row_cpu(const struct row *row)
{
	return hierarchy_cpu(&row->scope.account->hierarchy, row->scope.cpus[0]);
}

void put_cpu_state(struct buf *out, const struct hierarchy_cpu *cpu)
{
	static const char *const states[] = {
		[CPU_UNKNOWN] = "",
		[CPU_BALANCED] = "",
		[CPU_NO_DOMAINS] = "no domains",
		[CPU_DOMAINS_UNKNOWN] = "domains unknown",
		[CPU_OFFLINE] = "offline",
		[CPU_ABSENT] = "offline or absent",
	};

	buf_puts(out, states[cpu->state]);
	if (cpu->reason)
		buf_printf(out, ": %s", cpu->reason);
}

static void put_domain_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)ascii;
	level_put_name(out, &row->scope.account->levels.at[row->scope.level]);
	buf_puts(out, row->span ? " " : row_cpu(row)->cut ? " (unknown)" : " (gone)");
	if (row->span)
		cpuset_put_short(out, &row->span->cpus, list_width);
}

static const struct identity_column domain_identity[] = {
	{ row_get_level, "level" },
	{ row_get_span, "span" },
	{ 0 },
};

static const struct row_kind cpu_domain_row = {
	.rank = RANK_DOMAIN,
	.owner = OF_DOMAIN,
	.put_label = put_domain_label,
	.identity = domain_identity,
};

/* A domain that vanished during the run keeps its row, for the counts that it had. */
static void add_domains(struct table *parts, const struct row *row)
{
	const struct view *view = row->view;
	const struct levels *levels = &view->account->levels;
	const uint32_t cpu = row->scope.cpus[0];

	for (uint32_t i = 0; i < levels->len; i++) {
		const uint32_t level = levels->order[i];
		const struct span *span = hierarchy_span(&view->account->hierarchy, cpu, level);

		if (view_shows_level(view, level) &&
		    (span ||
		     (!view->query->hierarchy_only && view_cpu_has_level(view, cpu, level))))
			table_add(parts, &cpu_domain_row, NO_ROW,
				  scope_at_level(&row->scope, level))
				->span = span;
	}
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width, (void)ascii;
	buf_puts(out, "cpu");
	buf_put_u64(out, row->scope.cpus[0]);
}

static void get_cpu(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row->scope.cpus[0]);
}

void row_get_state(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, cpu_state_names[row_cpu(row)->state]);
}

static void get_reason(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, row_cpu(row)->reason);
}

static void get_state_in_words(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	put_cpu_state(&datum->text, row_cpu(row));
	put_common_traits(&datum->text, &row->scope);
	if (datum->text.len && datum->text.at[0] == ' ')
		vec_remove(&datum->text, 0);
}

static void get_capacity(const struct row *row, struct datum *datum)
{
	const uint32_t capacity =
		topology_capacity(run_topology(row->scope.account->info), row->scope.cpus[0]);

	datum_set_number(datum, capacity, capacity);
}

static void get_core_kind(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, topology_core_kind(run_topology(row->scope.account->info),
						 row->scope.cpus[0]));
}

static void get_nohz_full(const struct row *row, struct datum *datum)
{
	const struct topology *topology = run_topology(row->scope.account->info);

	if (topology->has_nohz_full)
		datum_set_flag(datum,
			       cpuset_has(&topology->lists[LIST_NOHZ_FULL], row->scope.cpus[0]));
}

static void get_traits(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_TEXT;
	put_common_traits(&datum->text, &row->scope);
}

static const struct identity_column identity[] = {
	{ get_cpu, "cpu", "cpu" },
	{ row_get_parent, "parent" },
	{ row_get_state, "state", "state" },
	{ get_reason, "reason" },
	{ get_capacity, "capacity" },
	{ get_core_kind, "core_kind" },
	{ get_nohz_full, "nohz_full" },
	{ get_traits, .in_label = "" },
	{ get_state_in_words, .title = "", .trailing = true },
	{ 0 },
};

const struct row_kind cpu_row = {
	.rank = RANK_CPU,
	.owner = OF_CPU,
	.put_label = put_label,
	.identity = identity,
	.parts_key = "domains",
	.add_parts = add_domains,
};

static void build(struct table *table)
{
	const struct scope total = view_total(table->view);

	vec_reserve(&table->rows, total.nr_cpus);
	vec_for_each(cpu, &table->view->cpus)
		if (hierarchy_cpu(&total.account->hierarchy, *cpu)->state != CPU_ABSENT)
			table_add(table, &cpu_row, NO_ROW, scope_narrow(&total, cpu, 1));
}

void cpu_table_link(struct table *cpus, const struct table *tree)
{
	AUTO_MAP struct map domain_by_cpu = { 0 }; /* its id plus one */

	/* The tree is in preorder, so the innermost domain is the last to be put. */
	vec_for_each(row, &tree->rows)
		for (uint32_t i = 0; row->kind->owner == OF_DOMAIN && i < row->scope.nr_cpus; i++)
			map_put(&domain_by_cpu, row->scope.cpus[i], row->id + 1);
	vec_for_each(row, &cpus->rows)
		row->parent_id = (uint32_t)map_get(&domain_by_cpu, row->scope.cpus[0]) - 1;
}

static const char *const usual_columns[] = {
	"wait_ns", "pcount", "wait_per_slice_ns", "ttwu_count", "attempts", "pulled", NULL,
};

static const char *const traced_columns[] = { "wait_ns",   "waits", "wait_p99_ns", "wait_max_ns",
					      "wasted_ns", "moves", "pulled",	   NULL };

const struct table_kind cpu_table = {
	.name = "cpu",
	.key = "cpus",
	.obeys = OBEYS_LEVEL | OBEYS_COLUMNS,
	.heading = "CPU",
	.in_every_report = true,
	.rows = &cpu_row,
	.usual_columns = usual_columns,
	.traced_columns = traced_columns,
	.owners = OF_CPU,
	.requested_owners = OF_CPU | OF_DOMAIN,
	.build = build,
};
