/* Which differences noise does not explain, and whether any passes a --fail-on threshold. */
#include <math.h>

#include "lib/human.h"
#include "report/compare/compare.h"
#include "report/compare/permute.h"

/*
 * With no real change, the chance of marking anything at all is at most the sum of these.
 * Once a headline has changed, that case is ruled out, and the rest get the larger share too.
 */
#define HEADLINE_ALPHA 0.03
#define OTHER_ALPHA 0.005
#define FEWEST_RUNS 3

static bool can_reach(size_t first_runs, size_t second_runs, double alpha)
{
	return MIN(first_runs, second_runs) >= FEWEST_RUNS &&
	       permute_least_p(first_runs, second_runs) <= alpha;
}

/* Says whether it marked any row. */
static bool judge_family(struct comparison *comparison, size_t side, bool decisive, double alpha)
{
	const size_t first_runs = comparison->sides.at[0].runs.len;
	const size_t second_runs = comparison->sides.at[side].runs.len,
		     runs = first_runs + second_runs;
	AUTO_FREE double *values = xcalloc(comparison->rows.len * runs, sizeof(*values));
	AUTO_FREE struct measure *measures = xcalloc(comparison->rows.len, sizeof(*measures));
	AUTO_FREE struct figure **figures = xcalloc(comparison->rows.len, sizeof(*figures));
	size_t count = 0;
	bool marked = false;

	if (!can_reach(first_runs, second_runs, alpha))
		return false;
	vec_for_each(row, &comparison->rows) {
		double *own = &values[count * runs];

		if (row->decisive != decisive || row->figures[side].verdict != VERDICT_UNTESTED)
			continue;
		memcpy(own, row->figures[0].samples, first_runs * sizeof(*own));
		memcpy(own + first_runs, row->figures[side].samples, second_runs * sizeof(*own));
		measures[count].values = own;
		figures[count++] = &row->figures[side];
	}
	permute_test(measures, count, first_runs, second_runs);
	for (size_t i = 0; i < count; i++) {
		/* The table shows medians, so they too must have moved that way. */
		const struct value base = (figures[i] - side)->median;
		const bool shown = measures[i].p <= alpha &&
				   measures[i].direction == value_compare(figures[i]->median, base);

		figures[i]->p = value_real(measures[i].p);
		figures[i]->verdict = !shown			  ? VERDICT_NOT_SHOWN
				      : measures[i].direction > 0 ? VERDICT_HIGHER
								  : VERDICT_LOWER;
		marked |= shown;
	}
	comparison->tested = true;
	return marked;
}

void comparison_judge(struct comparison *comparison)
{
	const double pairs = (double)comparison->sides.len - 1;
	const size_t first_runs = comparison->sides.at[0].runs.len;
	size_t needed = FEWEST_RUNS, most_runs = first_runs;
	bool too_few = false;

	for (size_t side = 1; side < comparison->sides.len; side++) {
		const size_t runs = comparison->sides.at[side].runs.len;
		const bool changed = judge_family(comparison, side, true, HEADLINE_ALPHA / pairs);

		judge_family(comparison, side, false,
			     (changed ? HEADLINE_ALPHA : OTHER_ALPHA) / pairs);
		too_few |= !can_reach(first_runs, runs, HEADLINE_ALPHA / pairs);
		most_runs = MAX(most_runs, runs);
	}
	while (!can_reach(needed, needed, HEADLINE_ALPHA / pairs))
		needed++;
	if (most_runs == 1)
		notes_add(&comparison->notes, "noise-unknown", NULL,
			  "With one run a side the noise is unknown, so any change may be chance. "
			  "It takes %zu runs a side to tell, and 6 are better: 'record -r 6'.",
			  needed);
	else if (too_few)
		notes_add(&comparison->notes, "too-few-runs", NULL,
			  "Too few runs to tell a change from noise: at least %zu a side are "
			  "needed. 'record -a' adds more.",
			  needed);
}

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
					 "'run_delay>10%%': not '%s'",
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
	size_t scope = TOTAL_SCOPE;
	struct compared_row *row;
	const char *key;

	for (size_t i = 0; field.len && i < comparison->scopes.len; i++) {
		if (level_names_agree(comparison->scopes.at[i].name, level)) {
			scope = i;
			name = field.at;
		}
	}
	key = comparison_key(comparison, name, err);
	row = key ? comparison_row(comparison, scope, key) : NULL;
	if (key && !row)
		error_format(err, "a level has no '%s'", key);
	return row;
}

int comparison_mark_thresholds(struct comparison *comparison, struct error *err)
{
	vec_for_each(threshold, &comparison->thresholds) {
		struct compared_row *row = find_row(comparison, threshold->name, err);
		bool shown = false;

		if (!row)
			return error_wrap(err, "--fail-on");
		row->decisive = true;
		threshold->row = row;
		vec_for_each(other, &comparison->shown)
			shown |= *other == row;
		if (shown)
			continue;
		/* The table must show what the exit status rests on, among its scope's rows. */
		vec_extend(&comparison->shown, comparison->shown.len + 1);
		for (size_t i = comparison->shown.len - 1;; i--) {
			const struct compared_row *above = i ? comparison->shown.at[i - 1] : NULL;

			comparison->shown.at[i] =
				above && above->scope != row->scope && above > row ? above : row;
			if (comparison->shown.at[i] == row)
				break;
		}
	}
	return 0;
}

void comparison_check_thresholds(struct comparison *comparison)
{
	vec_for_each(threshold, &comparison->thresholds) {
		for (size_t side = 1; side < comparison->sides.len; side++) {
			const struct figure *figure = &threshold->row->figures[side];
			const char *label = comparison->sides.at[side].label;
			const double size = fabs(value_number(figure->change_pct));

			if (figure->verdict == VERDICT_UNTESTED ||
			    figure->verdict == VERDICT_INCOMPARABLE)
				notes_add(&comparison->notes, "threshold-untested", NULL,
					  "--fail-on '%s' was not checked for %s: %s.",
					  threshold->text, label,
					  figure->verdict == VERDICT_UNTESTED
						  ? "there are too few runs"
						  : "a run lacks an exact value");
			if (figure->verdict ==
				    (threshold->above ? VERDICT_HIGHER : VERDICT_LOWER) &&
			    (figure->is_new || size > threshold->percent))
				*vec_add(&comparison->failures) = xasprintf(
					"%s: %s is %s %s, beyond noise and past --fail-on '%s'",
					label, threshold->name,
					figure->is_new ? "new, and so" : human_percent(size).text,
					verdict_names[figure->verdict], threshold->text);
		}
	}
}
