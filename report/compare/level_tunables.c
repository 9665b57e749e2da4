#include "report/compare/level_tunables.h"

#include <inttypes.h>

#include "lib/cpu_values.h"

#define OLD_PREFIX "sched/domains/domain"
#define LONGEST_VALUE 1000

static void add_setting(struct run_info *copy, const struct level *level, const char *what,
			const char *value)
{
	AUTO_FREE char *name = xasprintf(
		"%s/%s", level_names_agree(level->name, "PKG") ? "PKG" : level->name, what);

	run_info_add_setting(copy, name, value);
}

/* `tunable` is NR_DOMAIN_TUNABLES for the flags. */
static void add_tunable(struct run_info *copy, const struct account *account, uint32_t level,
			size_t tunable)
{
	const bool is_flags = tunable == NR_DOMAIN_TUNABLES;
	struct cpu_values values = { 0 };
	AUTO_BUF struct buf text = { 0 };

	vec_for_each(setting, &run_topology(account->info)->settings) {
		AUTO_FREE char *value = is_flags
						? xstrdup(setting->flags)
						: xasprintf("%" PRIu64, setting->tunables[tunable]);
		struct cpuset *cpus = NULL;

		cpuset_for_each(cpu, &setting->cpus->cpus) {
			if (cpu_level_at(&account->hierarchy, cpu, setting->index) != level)
				continue;
			cpus = cpus ? cpus : cpu_values_find(&values, value);
			cpuset_add(cpus, cpu);
		}
	}
	cpu_values_put(&text, &values);
	/* Values that differ must still do so when they are cut. */
	if (text.len > LONGEST_VALUE) {
		const uint64_t hash = hash_bytes(HASH_START, text.at, text.len);

		text_shorten(&text, 0, LONGEST_VALUE);
		buf_printf(&text, " (hash %" PRIx64 ")", hash);
	}
	if (values.len)
		add_setting(copy, &account->levels.at[level],
			    is_flags ? "flags" : domain_tunable_names[tunable], buf_str(&text));
	cpu_values_free(&values);
}

/* Release 0.2.0 recorded those of the first CPU that has domains, as OLD_PREFIX "1/imbalance_pct".
 */
static void add_old_tunable(struct run_info *copy, const struct account *account,
			    const struct setting *setting)
{
	struct substr rest = substr_from(substr_of(setting->name), strlen(OLD_PREFIX));
	uint32_t cpu = 0, level = NO_LEVEL;
	uint64_t index;

	while (cpu < account->hierarchy.cpus.len && !account->hierarchy.cpus.at[cpu].nr_domains)
		cpu++;
	if (substr_to_u64(substr_cut(&rest, '/'), &index) && rest.len)
		level = cpu_level_at(&account->hierarchy, cpu, index);
	if (level == NO_LEVEL)
		run_info_add_setting(copy, setting->name, setting->value);
	else
		add_setting(copy, &account->levels.at[level], rest.at, setting->value);
}

void copy_settings(struct run_info *copy, const struct account *account)
{
	const bool has_levels = run_topology(account->info)->settings.len;

	vec_for_each(setting, &account->info->settings) {
		if (!substr_starts(substr_of(setting->name), OLD_PREFIX))
			run_info_add_setting(copy, setting->name, setting->value);
		else if (!has_levels)
			add_old_tunable(copy, account, setting);
	}
	for (uint32_t i = 0; has_levels && i < account->levels.len; i++)
		for (size_t tunable = 0; tunable <= NR_DOMAIN_TUNABLES; tunable++)
			add_tunable(copy, account, account->levels.order[i], tunable);
}
