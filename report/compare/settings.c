#include "report/compare/settings.h"

#define BETWEEN_VALUES " | "

/* The side's values for a setting, each once; NULL if none of its runs says. */
static char *values_of(const struct compared_side *side, const char *name, bool *mixed)
{
	struct buf values = { 0 };
	size_t count = 0;

	vec_for_each(run, &side->runs) {
		const char *value = run_info_setting(&run->info, name);

		for (const struct run_summary *other = side->runs.at; value && other < run; other++)
			if (run_info_setting(&other->info, name) &&
			    streq(run_info_setting(&other->info, name), value))
				value = NULL;
		if (value)
			buf_printf(&values, "%s%s", count++ ? BETWEEN_VALUES : "", value);
	}
	*mixed = count > 1;
	return count ? buf_take(&values) : NULL;
}

static void compare_setting(struct comparison *comparison, const char *name)
{
	char **values = xcalloc(comparison->sides.len, sizeof(*values));
	const char *known = NULL;
	bool differs = false, mixed;

	for (size_t i = 0; i < comparison->sides.len; i++) {
		values[i] = values_of(&comparison->sides.at[i], name, &mixed);
		differs |= mixed || (known && values[i] && !streq(known, values[i]));
		known = values[i] ? values[i] : known;
		if (mixed)
			notes_add(&comparison->notes, "mixed-runs", NULL,
				  "%s: its runs differ in %s.", comparison->sides.at[i].label,
				  name);
	}
	if (differs) {
		*vec_add(&comparison->settings) = (struct compared_setting){ name, values };
		return;
	}
	for (size_t i = 0; i < comparison->sides.len; i++)
		free(values[i]);
	free(values);
}

void comparison_find_settings(struct comparison *comparison)
{
	AUTO_MAP struct map seen = { 0 };

	vec_for_each(side, &comparison->sides) {
		vec_for_each(run, &side->runs) {
			vec_for_each(setting, &run->info.settings) {
				const uint64_t key = hash_bytes(HASH_START, setting->name,
								strlen(setting->name));

				if (!map_get(&seen, key))
					compare_setting(comparison, setting->name);
				map_put(&seen, key, 1);
			}
		}
	}
}
