#include "report/compare/verdicts.h"

#include <math.h>

#include "report/compare/permute.h"

/*
 * The first family that has rows is tested at FULL_ALPHA, and the later ones at their own levels.
 * With no real change, the chance of marking any row is at most the sum. Once a row is marked, "no
 * real change" is ruled out, so the families after it get FULL_ALPHA too.
 */
#define FULL_ALPHA 0.03
static const double later_alphas[NR_FAMILIES] = { [FAMILY_MAIN] = 0.01, [FAMILY_OTHER] = 0.005 };

#define FEWEST_RUNS 3
/* From here on, the test draws random labellings, and more runs give no smaller p. */
#define PLENTY_OF_RUNS 9
/* With the fewest runs that can tell, one stray run hides any change. */
#define SPARE_RUNS 2

static bool can_reach(size_t first_runs, size_t second_runs, double alpha)
{
	return MIN(first_runs, second_runs) >= FEWEST_RUNS &&
	       permute_least_p(first_runs, second_runs) <= alpha;
}

/* The test has ruled out a change the other way, which the interval's method may not. */
static void cut_interval_at_zero(struct side_result *result)
{
	if (result->verdict == VERDICT_HIGHER)
		result->interval.low.real = fmax(result->interval.low.real, 0);
	else if (result->verdict == VERDICT_LOWER)
		result->interval.high.real = fmin(result->interval.high.real, 0);
}

/* Returns true if it marked any row. */
static bool test_family(struct comparison *comparison, size_t side, enum family family,
			double alpha)
{
	const size_t first_runs = comparison->sides.at[0].runs.len;
	const size_t second_runs = comparison->sides.at[side].runs.len,
		     runs = first_runs + second_runs;
	AUTO_FREE double *values = xcalloc(comparison->rows.len * runs, sizeof(*values));
	AUTO_FREE struct measure *measures = xcalloc(comparison->rows.len, sizeof(*measures));
	AUTO_FREE struct side_result **results = xcalloc(comparison->rows.len, sizeof(*results));
	size_t count = 0;
	bool marked = false;

	if (!can_reach(first_runs, second_runs, alpha))
		return false;
	vec_for_each(row, &comparison->rows) {
		double *own = &values[count * runs];

		if (row->family != family || row->results[side].verdict != VERDICT_UNTESTED)
			continue;
		memcpy(own, row->results[0].by_run, first_runs * sizeof(*own));
		memcpy(own + first_runs, row->results[side].by_run, second_runs * sizeof(*own));
		measures[count].values = own;
		results[count++] = &row->results[side];
	}
	permute_test(measures, count, first_runs, second_runs);
	for (size_t i = 0; i < count; i++) {
		/* The table shows medians, so they too must have moved that way. */
		const struct value base = (results[i] - side)->median;
		const bool shown = measures[i].p <= alpha &&
				   measures[i].direction == value_compare(results[i]->median, base);

		results[i]->p = value_real(measures[i].p);
		results[i]->verdict = !shown			  ? VERDICT_NOT_SHOWN
				      : measures[i].direction > 0 ? VERDICT_HIGHER
								  : VERDICT_LOWER;
		cut_interval_at_zero(results[i]);
		marked |= shown;
	}
	comparison->tested = true;
	return marked;
}

size_t runs_needed(double alpha)
{
	size_t needed = FEWEST_RUNS;

	if (!can_reach(PLENTY_OF_RUNS, PLENTY_OF_RUNS, alpha))
		return NO_NUMBER_OF_RUNS;
	while (!can_reach(needed, needed, alpha))
		needed++;
	return needed;
}

size_t runs_to_advise(size_t needed)
{
	return needed + SPARE_RUNS;
}

size_t runs_advised(size_t pairs)
{
	return runs_to_advise(
		runs_needed(FULL_ALPHA / (double)MIN(MAX(pairs, 1), MOST_TESTED_PAIRS)));
}

/* With too few runs for the test, it is enough that the sides do not overlap. */
bool differs_alone(const struct comparison *comparison, const struct compared_row *row, size_t side)
{
	const size_t first_runs = comparison->sides.at[0].runs.len,
		     second_runs = comparison->sides.at[side].runs.len;
	const double *first = row->results[0].by_run, *second = row->results[side].by_run;
	AUTO_FREE double *values = xcalloc(first_runs + second_runs, sizeof(*values));
	struct measure measure = { values };
	size_t lower = 0, higher = 0;

	if (row->results[0].exact && row->results[side].exact &&
	    can_reach(first_runs, second_runs, FULL_ALPHA)) {
		memcpy(values, first, first_runs * sizeof(*values));
		memcpy(values + first_runs, second, second_runs * sizeof(*values));
		permute_test(&measure, 1, first_runs, second_runs);
		return measure.p <= FULL_ALPHA;
	}
	for (size_t i = 0; i < first_runs; i++) {
		for (size_t j = 0; j < second_runs; j++) {
			lower += second[j] <= first[i];
			higher += second[j] >= first[i];
		}
	}
	return !lower || !higher;
}

static size_t count_pairs(const struct comparison *comparison)
{
	return MAX(comparison->all_pairs, comparison->sides.len - 1);
}

/* Sides that do not overlap have the least p, however far the true values are above the bounds. */
bool bounds_are_above(const struct comparison *comparison, const struct compared_row *row,
		      size_t high, size_t low)
{
	const size_t high_runs = comparison->sides.at[high].runs.len,
		     low_runs = comparison->sides.at[low].runs.len;
	bool above = row->results[low].exact &&
		     can_reach(high_runs, low_runs, FULL_ALPHA / (double)count_pairs(comparison));

	for (size_t i = 0; i < high_runs; i++)
		for (size_t j = 0; j < low_runs; j++)
			above &= row->results[high].by_run[i] > row->results[low].by_run[j];
	return above;
}

static bool has_rows_to_test(const struct comparison *comparison, size_t side, enum family family)
{
	vec_for_each(row, &comparison->rows)
		if (row->family == family && row->results[side].verdict == VERDICT_UNTESTED)
			return true;
	return false;
}

void comparison_test(struct comparison *comparison)
{
	const double pairs = (double)count_pairs(comparison);

	for (size_t side = 1; side < comparison->sides.len; side++) {
		double *alphas = comparison->sides.at[side].alphas;
		bool is_first = true, has_changed = false;

		for (enum family family = 0; family < NR_FAMILIES; family++) {
			if (!has_rows_to_test(comparison, side, family))
				continue;
			alphas[family] =
				(is_first || has_changed ? FULL_ALPHA : later_alphas[family]) /
				pairs;
			has_changed |= test_family(comparison, side, family, alphas[family]);
			is_first = false;
		}
	}
}
