#include "report/compare/verdicts.h"

#include "report/compare/permute.h"

/*
 * The headline rows are one family of tests, and all other rows are another. With no real change,
 * the chance of marking any row is at most the sum of these two. Once a headline has changed,
 * "no real change" is ruled out, so the other rows are tested at the headlines' level too.
 */
#define HEADLINE_ALPHA 0.03
#define OTHER_ALPHA 0.005
#define FEWEST_RUNS 3
/* With the fewest runs that can tell, one stray run hides any change. */
#define SPARE_RUNS 2

static bool can_reach(size_t first_runs, size_t second_runs, double alpha)
{
	return MIN(first_runs, second_runs) >= FEWEST_RUNS &&
	       permute_least_p(first_runs, second_runs) <= alpha;
}

/* Returns true if it marked any row. */
static bool test_family(struct comparison *comparison, size_t side, bool headlines, double alpha)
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

		if (row->is_headline != headlines || row->results[side].verdict != VERDICT_UNTESTED)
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
		marked |= shown;
	}
	comparison->tested = true;
	return marked;
}

static size_t runs_needed(size_t pairs)
{
	size_t needed = FEWEST_RUNS;

	while (!can_reach(needed, needed,
			  HEADLINE_ALPHA / (double)MIN(MAX(pairs, 1), MOST_TESTED_PAIRS)))
		needed++;
	return needed;
}

size_t runs_advised(size_t pairs)
{
	return runs_needed(pairs) + SPARE_RUNS;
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
	    can_reach(first_runs, second_runs, HEADLINE_ALPHA)) {
		memcpy(values, first, first_runs * sizeof(*values));
		memcpy(values + first_runs, second, second_runs * sizeof(*values));
		permute_test(&measure, 1, first_runs, second_runs);
		return measure.p <= HEADLINE_ALPHA;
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
	bool above =
		row->results[low].exact &&
		can_reach(high_runs, low_runs, HEADLINE_ALPHA / (double)count_pairs(comparison));

	for (size_t i = 0; i < high_runs; i++)
		for (size_t j = 0; j < low_runs; j++)
			above &= row->results[high].by_run[i] > row->results[low].by_run[j];
	return above;
}

void comparison_test(struct comparison *comparison)
{
	const size_t all_pairs = count_pairs(comparison), needed = runs_needed(all_pairs);
	const double pairs = (double)all_pairs;
	const size_t first_runs = comparison->sides.at[0].runs.len;
	size_t most_runs = first_runs;
	const char *command = comparison->all_pairs ? "bench" : "record";
	bool too_few = false;

	for (size_t side = 1; side < comparison->sides.len; side++) {
		const size_t runs = comparison->sides.at[side].runs.len;
		const bool changed = test_family(comparison, side, true, HEADLINE_ALPHA / pairs);

		test_family(comparison, side, false,
			    (changed ? HEADLINE_ALPHA : OTHER_ALPHA) / pairs);
		too_few |= !can_reach(first_runs, runs, HEADLINE_ALPHA / pairs);
		most_runs = MAX(most_runs, runs);
	}
	if (most_runs == 1 && all_pairs)
		notes_add(&comparison->notes, "noise-unknown", NULL,
			  "With one run a side the noise is unknown, so any change may be chance. "
			  "It takes %zu runs a side to tell, and %zu are better: '%s -r %zu'.",
			  needed, needed + SPARE_RUNS, command, needed + SPARE_RUNS);
	else if (too_few)
		notes_add(&comparison->notes, "too-few-runs", NULL,
			  "Too few runs to tell a change from noise: at least %zu a side are "
			  "needed. '%s -a' adds more.",
			  needed, command);
}
