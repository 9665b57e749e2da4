#include "report/compare/thresholds.h"

#include <math.h>

#include "lib/human.h"
#include "report/compare/shown_rows.h"
#include "report/compare/verdicts.h"

int comparison_add_thresholds(struct comparison *comparison, const char *text, struct error *err)
{
	const char *at = text;

	do {
		const char *sign = at + strcspn(at, "<>");
		char *end = NULL;
		const double percent = *sign ? strtod(sign + 1, &end) : NAN;

		if (sign == at || !end || end == sign + 1 || !isfinite(percent) || *end != '%' ||
		    !strchr(",", end[1]) || (*sign == '>' && percent < 0))
			return error_set(err,
					 "--fail-on takes FIELD>N%% or FIELD<N%%, such as "
					 "'wait_ns>10%%': not '%s'",
					 text);
		*vec_add(&comparison->thresholds) = (struct threshold){
			.text = xstrndup(at, (size_t)(end + 1 - at)),
			.name = substr_dup(substr_trim((struct substr){ at, (size_t)(sign - at) })),
			.above = *sign == '>',
			.percent = fabs(percent),
		};
		at = end + 1;
	} while (*at++);
	return 0;
}

/* "FIELD" is the machine's; "LEVEL:FIELD" is one level's. */
static struct compared_row *find_row(const struct comparison *comparison, const char *name,
				     struct error *err)
{
	struct substr field = substr_of(name);
	AUTO_FREE char *level = substr_dup(substr_cut(&field, ':'));
	size_t section = TOTAL_SECTION;
	struct compared_row *row;
	const char *key;

	for (size_t i = 0; field.len && i < comparison->sections.len; i++) {
		if (level_names_agree(comparison->sections.at[i].name, level)) {
			section = i;
			name = field.at;
		}
	}
	key = comparison_key(comparison, name, err);
	row = key ? comparison_row(comparison, section, key) : NULL;
	if (key && !row)
		error_format(err, "a level has no '%s'", key);
	return row;
}

static void drop_thresholds_of_other_rows(struct comparison *comparison)
{
	for (size_t i = comparison->thresholds.len; i--;) {
		struct threshold *threshold = &comparison->thresholds.at[i];

		if (!comparison_lacks_score(comparison, threshold->name))
			continue;
		free(threshold->text);
		free(threshold->name);
		vec_remove(&comparison->thresholds, i);
	}
}

int comparison_mark_thresholds(struct comparison *comparison, struct error *err)
{
	drop_thresholds_of_other_rows(comparison);
	vec_for_each(threshold, &comparison->thresholds) {
		struct compared_row *row = find_row(comparison, threshold->name, err);

		if (!row)
			return error_wrap(err, "--fail-on");
		row->family = FAMILY_NAMED;
		threshold->row = row;
		/* The table must show what the exit status rests on. */
		comparison_show_row(comparison, row);
	}
	return 0;
}

static bool is_unchecked(const struct side_result *result)
{
	return result->verdict == VERDICT_UNTESTED || result->verdict == VERDICT_INCOMPARABLE;
}

/* A command that crashes at once looks very fast, and one that often crashes leaves too few runs.
 */
static void check_crashes(struct comparison *comparison, size_t index)
{
	const struct compared_side *side = &comparison->sides.at[index];
	bool unchecked = !side->left_out;

	vec_for_each(threshold, &comparison->thresholds)
		for (size_t i = 1; i < comparison->sides.len; i++)
			unchecked |=
				(!index || i == index) && is_unchecked(&threshold->row->results[i]);
	if (side->crashed && unchecked)
		*vec_add(&comparison->failures) =
			xasprintf("%s: %zu of its %zu run%s failed, so --fail-on cannot pass",
				  side->label, side->crashed, side->runs.len + side->left_out,
				  plural(side->runs.len + side->left_out));
}

/* The change that the medians show, which is the least possible if the higher one is a bound. */
static struct change change_as_shown(const struct compared_row *row, size_t side)
{
	return change_between(value_real(value_number(row->results[0].median)),
			      value_real(value_number(row->results[side].median)));
}

static void check_threshold(struct comparison *comparison, const struct threshold *threshold,
			    size_t side)
{
	const struct compared_row *row = threshold->row;
	const struct side_result *result = &row->results[side];
	const char *label = comparison->sides.at[side].label;
	const enum verdict failing = threshold->above ? VERDICT_HIGHER : VERDICT_LOWER;
	const size_t high = threshold->above ? side : 0, low = threshold->above ? 0 : side;
	const bool by_bounds = result->verdict == VERDICT_INCOMPARABLE &&
			       !row->field.has_mixed_units &&
			       bounds_are_above(comparison, row, high, low);
	const struct change change = change_as_shown(row, side);
	const double size = fabs(value_number(change.pct));

	if ((result->verdict == failing || by_bounds) &&
	    (change.is_new || size > threshold->percent))
		*vec_add(&comparison->failures) =
			xasprintf("%s: %s is %s%s %s, beyond noise and past --fail-on '%s'", label,
				  threshold->name, by_bounds && !change.is_new ? "at least " : "",
				  change.is_new ? "new, and so" : human_percent(size).text,
				  verdict_names[failing], threshold->text);
	else if (row->field.has_mixed_units)
		*vec_add(&comparison->failures) =
			xasprintf("%s: a score's units differ, so --fail-on '%s' cannot pass",
				  label, threshold->text);
	else if (is_unchecked(result) &&
		 (comparison->sides.at[0].is_part || comparison->sides.at[side].is_part))
		*vec_add(&comparison->failures) =
			xasprintf("%s: unlike runs were not pooled, and that leaves --fail-on '%s' "
				  "untested, so it cannot pass; --vs pools them",
				  label, threshold->text);
	else if (is_unchecked(result))
		notes_add(&comparison->notes, "threshold-untested", NULL,
			  "--fail-on '%s' was not checked for %s: %s.", threshold->text, label,
			  result->verdict == VERDICT_UNTESTED ? "there are too few runs"
							      : "a run lacks an exact value");
}

void comparison_check_thresholds(struct comparison *comparison)
{
	for (size_t side = 0; comparison->thresholds.len && side < comparison->sides.len; side++)
		check_crashes(comparison, side);
	vec_for_each(threshold, &comparison->thresholds)
		for (size_t side = 1; side < comparison->sides.len; side++)
			check_threshold(comparison, threshold, side);
}
