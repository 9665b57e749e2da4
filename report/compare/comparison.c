#include "report/compare/comparison.h"

const char *const verdict_names[] = {
	[VERDICT_HIGHER] = "higher",
	[VERDICT_LOWER] = "lower",
	[VERDICT_NOT_SHOWN] = "not-shown",
	[VERDICT_UNTESTED] = "untested",
	[VERDICT_INCOMPARABLE] = "incomparable",
};

struct compared_row *comparison_row(const struct comparison *comparison, size_t section,
				    const char *key)
{
	vec_for_each(row, &comparison->rows)
		if (row->section == section && streq(row->field.key, key))
			return row;
	return NULL;
}

enum verdict comparison_verdict(const struct comparison *comparison, const struct row *row,
				const char *key)
{
	const struct compared_row *compared =
		row->kind->rank == RANK_TOTAL ? comparison_row(comparison, TOTAL_SECTION, key)
					      : NULL;

	for (size_t section = TOTAL_SECTION + 1;
	     row->kind->rank == RANK_LEVEL && section < comparison->sections.len; section++)
		if (level_names_agree(comparison->sections.at[section].name,
				      row->scope.account->levels.at[row->scope.level].name))
			compared = comparison_row(comparison, section, key);
	return compared ? compared->results[1].verdict : VERDICT_NONE;
}

const char *comparison_key(const struct comparison *comparison, const char *name, struct error *err)
{
	struct nearest nearest = { name };

	vec_for_each(row, &comparison->rows) {
		if (streq(row->field.key, name))
			return row->field.key;
		nearest_offer(&nearest, row->field.key);
	}
	vec_for_each(side, &comparison->sides) {
		const struct column *column = columns_find(&side->runs.at[0].columns, name, err);

		if (column && comparison_row(comparison, TOTAL_SECTION, column->key))
			return column->key;
	}
	if (!is_decision_column(name))
		nearest_describe(&nearest, "field", err);
	return NULL;
}

bool comparison_lacks_score(const struct comparison *comparison, const char *name)
{
	for (size_t i = 0; comparison->table_scores && i < comparison->table_scores->len; i++)
		if (streq(comparison->table_scores->at[i], name))
			return !comparison_row(comparison, TOTAL_SECTION, name);
	return false;
}

bool comparison_side_tested(const struct comparison *comparison, size_t side)
{
	vec_for_each(row, &comparison->rows)
		if (row->results[side].p.kind != VALUE_ABSENT)
			return true;
	return false;
}

bool comparison_side_tested_only_named(const struct comparison *comparison, size_t side)
{
	vec_for_each(row, &comparison->rows)
		if (row->family == FAMILY_MAIN && row->results[side].verdict == VERDICT_UNTESTED)
			return comparison_side_tested(comparison, side);
	return false;
}

bool compared_row_complete(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 0; i < comparison->sides.len; i++)
		if (row->results[i].median.kind != VALUE_ABSENT && !row->results[i].exact)
			return false;
	return true;
}

void compared_sides_free(struct compared_sides *sides)
{
	vec_for_each(side, sides) {
		vec_for_each(run, &side->runs)
			run_summary_free(run);
		vec_free(&side->runs);
		free(side->label);
	}
	vec_free(sides);
}

void compared_settings_free(struct compared_settings *settings, size_t sides)
{
	vec_for_each(setting, settings) {
		for (size_t i = 0; i < sides; i++)
			free(setting->values[i]);
		free(setting->values);
	}
	vec_free(settings);
}

void comparison_free(struct comparison *comparison)
{
	vec_for_each(row, &comparison->rows) {
		for (size_t i = 0; i < comparison->sides.len; i++)
			free(row->results[i].by_run);
		free(row->results);
	}
	compared_settings_free(&comparison->settings, comparison->sides.len);
	compared_sides_free(&comparison->sides);
	vec_for_each(threshold, &comparison->thresholds) {
		free(threshold->text);
		free(threshold->name);
	}
	vec_for_each(failure, &comparison->failures)
		free(*failure);
	vec_for_each(highlight, &comparison->highlights)
		free(highlight->phrase);
	vec_free(&comparison->highlights);
	vec_free(&comparison->rows);
	vec_free(&comparison->thresholds);
	vec_free(&comparison->failures);
	vec_free(&comparison->sections);
	vec_free(&comparison->shown);
	notes_free(&comparison->notes);
}
