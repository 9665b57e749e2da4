#include "report/tables/rows/level_settings.h"

#include <inttypes.h>

struct record {
	uint32_t level;
	const struct domain_setting *setting;
	struct cpuset cpus;
	bool has_all_cpus; /* of its level */
};

struct records {
	struct record *at;
	size_t len, cap;
};

static const struct record *record_of(const struct row *row)
{
	return row->record;
}

static bool is_at(const struct account *account, const struct domain_setting *setting, uint32_t cpu,
		  uint32_t level)
{
	return cpuset_has(&setting->cpus->cpus, cpu) &&
	       cpu_level_at(&account->hierarchy, cpu, setting->index) == level;
}

/* Before Linux 5.10 the flags are a number. */
bool lacks_newidle_flag(const struct account *account, uint32_t cpu, uint32_t level)
{
	vec_for_each(setting, &run_topology(account->info)->settings)
		if (is_at(account, setting, cpu, level))
			return !is_digit(*setting->flags) &&
			       !strstr(setting->flags, "SD_BALANCE_NEWIDLE");
	return false;
}

void put_tunables(struct buf *out, const struct row *row)
{
	for (size_t i = 0; i < NR_DOMAIN_TUNABLES; i++)
		buf_printf(out, "%s%s %" PRIu64 "%s", i ? ", " : "", domain_tunable_names[i],
			   record_of(row)->setting->tunables[i],
			   i <= TUNABLE_MAX_INTERVAL ? " ms" : "");
}

void put_flags(struct buf *out, const struct row *row)
{
	if (!record_of(row)->has_all_cpus) {
		cpuset_put_phrase(out, &record_of(row)->cpus);
		buf_puts(out, ": ");
	}
	text_put_safe(out, record_of(row)->setting->flags, true);
}

bool settings_apply_to(const struct row *row, const struct scope *scope)
{
	for (uint32_t i = 0; i < scope->nr_cpus && scope->level == record_of(row)->level; i++)
		if (cpuset_has(&record_of(row)->cpus, scope->cpus[i]))
			return true;
	return false;
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)ascii;
	level_put_name(out, &row->view->account->levels.at[record_of(row)->level]);
	if (record_of(row)->has_all_cpus)
		return;
	buf_puts(out, " on ");
	cpuset_put_short(out, &record_of(row)->cpus, list_width);
}

static void get_cpus(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_CPUS;
	cpuset_copy(&datum->cpus, &record_of(row)->cpus);
}

static void get_flags(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, record_of(row)->setting->flags);
}

#define GET_TUNABLE(name, tunable)                                                         \
	static void name(const struct row *row, struct datum *datum)                       \
	{                                                                                  \
		datum_set_number(datum, true, record_of(row)->setting->tunables[tunable]); \
	}

GET_TUNABLE(get_min_interval, TUNABLE_MIN_INTERVAL)
GET_TUNABLE(get_max_interval, TUNABLE_MAX_INTERVAL)
GET_TUNABLE(get_busy_factor, TUNABLE_BUSY_FACTOR)
GET_TUNABLE(get_imbalance_pct, TUNABLE_IMBALANCE_PCT)
GET_TUNABLE(get_cache_nice_tries, TUNABLE_CACHE_NICE_TRIES)

static const struct identity_column identity[] = {
	{ row_get_level, "level" },
	{ get_cpus, "cpus" },
	{ get_flags, "flags" },
	{ get_min_interval, "min_interval", .title = "MIN_INTERVAL" },
	{ get_max_interval, "max_interval", .title = "MAX_INTERVAL" },
	{ get_busy_factor, "busy_factor", .title = "BUSY_FACTOR" },
	{ get_imbalance_pct, "imbalance_pct", .title = "IMBALANCE_PCT" },
	{ get_cache_nice_tries, "cache_nice_tries", .title = "CACHE_NICE_TRIES" },
	{ 0 },
};

static const struct row_kind settings_row = { RANK_LEVEL, .put_label = put_label,
					      .identity = identity };

static bool are_alike(const struct domain_setting *a, const struct domain_setting *b)
{
	return a->flags == b->flags && !memcmp(a->tunables, b->tunables, sizeof(a->tunables));
}

/* One level can have another index on a CPU that lacks a lower one. */
static void add_level(struct records *records, const struct view *view, uint32_t level)
{
	const size_t first = records->len;
	AUTO_CPUSET struct cpuset all = { 0 };

	vec_for_each(setting, &run_topology(view->account->info)->settings) {
		size_t place = first;

		while (place < records->len && !are_alike(records->at[place].setting, setting))
			place++;
		cpuset_for_each(cpu, &setting->cpus->cpus) {
			if (!view_selects_cpu(view, cpu) ||
			    !is_at(view->account, setting, cpu, level))
				continue;
			if (place == records->len)
				*vec_add(records) = (struct record){ level, setting };
			cpuset_add(&records->at[place].cpus, cpu);
		}
	}
	view_level_cpus(view, level, &all);
	if (records->len > first)
		records->at[first].has_all_cpus = cpuset_equal(&records->at[first].cpus, &all);
}

static void build(struct table *table)
{
	const struct levels *levels = &table->view->account->levels;
	struct records *records = table->records = xcalloc(1, sizeof(*records));

	for (uint32_t i = 0; i < levels->len; i++)
		if (view_shows_level(table->view, levels->order[i]))
			add_level(records, table->view, levels->order[i]);
	vec_for_each(record, records)
		table_add(table, &settings_row, NO_ROW, view_level(table->view, record->level))
			->record = record;
}

static void free_records(void *data)
{
	struct records *records = data;

	vec_for_each(record, records)
		cpuset_free(&record->cpus);
	vec_free(records);
	free(records);
}

const struct table_kind level_settings_table = {
	.key = "level_settings",
	.heading = "LEVEL",
	.rows = &settings_row,
	.build = build,
	.free_records = free_records,
};
