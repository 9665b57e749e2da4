#include "report/compare/untested.h"

#include "report/compare/verdicts.h"

#define MOST_NAMED_ROWS 4

static bool is_on_screen(const struct comparison *comparison, const struct compared_row *row)
{
	return !comparison->shows_only_named ||
	       (row->family == FAMILY_NAMED && row->section == TOTAL_SECTION);
}

/* The most lenient level that any family got, which is the first family's. */
static double first_alpha(const struct compared_side *side)
{
	double alpha = 0;

	array_for_each(own, side->alphas)
		alpha = MAX(alpha, *own);
	return alpha;
}

/* The strictest level of the untested rows on screen, or 0 if there are none. */
static double untested_alpha(const struct comparison *comparison, size_t side)
{
	double alpha = 0;

	vec_for_each(row, &comparison->shown) {
		const double own = comparison->sides.at[side].alphas[(*row)->family];

		if (is_on_screen(comparison, *row) &&
		    (*row)->results[side].verdict == VERDICT_UNTESTED)
			alpha = alpha > 0 ? MIN(alpha, own) : own;
	}
	return alpha;
}

static size_t more_runs(size_t runs, double alpha)
{
	if (alpha == 0)
		return 0;
	return runs_needed(alpha) == NO_NUMBER_OF_RUNS ? NO_NUMBER_OF_RUNS
						       : runs_needed(alpha) - runs;
}

static struct run_shortage shortage_of(const struct comparison *comparison, size_t index)
{
	const struct compared_side *base = comparison->sides.at, *side = base + index;
	const size_t runs = MIN(base->runs.len, side->runs.len);
	struct run_shortage shortage = { .most_runs = MAX(base->runs.len, side->runs.len) };

	if (comparison_side_tested(comparison, index)) {
		shortage.more_for_rest = more_runs(runs, untested_alpha(comparison, index));
	} else {
		shortage.more = more_runs(runs, first_alpha(side));
		shortage.needed = shortage.more ? runs_needed(first_alpha(side)) : 0;
	}
	return shortage;
}

void shortage_merge(struct run_shortage *all, const struct run_shortage *one)
{
	*all = (struct run_shortage){ MAX(all->needed, one->needed), MAX(all->more, one->more),
				      MAX(all->more_for_rest, one->more_for_rest),
				      MAX(all->most_runs, one->most_runs) };
}

void shortage_add_notes(const struct run_shortage *shortage, bool is_of_bench, struct notes *notes)
{
	const char *command = is_of_bench ? "bench" : "record";

	if (shortage->more == NO_NUMBER_OF_RUNS)
		notes_add(
			notes, "too-few-runs", NULL,
			"With more than %d changes in a table, no number of runs can tell one from "
			"noise. Compare fewer.",
			MOST_TESTED_PAIRS);
	else if (shortage->more && shortage->most_runs == 1)
		notes_add(notes, "noise-unknown", NULL,
			  "With one run a side the noise is unknown, so any change may be chance. "
			  "It takes %zu runs a side to tell, and %zu are better. %zu more of each "
			  "would do: '%s -a -r %zu'.",
			  shortage->needed, runs_to_advise(shortage->needed), shortage->more,
			  command, shortage->more);
	else if (shortage->more)
		notes_add(notes, "too-few-runs", NULL,
			  "Too few runs to tell a change from noise: at least %zu a side are "
			  "needed. %zu more of each would do: '%s -a -r %zu'.",
			  shortage->needed, shortage->more, command, shortage->more);

	if (shortage->more_for_rest == NO_NUMBER_OF_RUNS)
		notes_add(notes, "rows-untested", NULL,
			  "In so large a table, no number of runs can test every row. Name those "
			  "that matter with --fields.");
	else if (shortage->more_for_rest)
		notes_add(notes, "rows-untested", NULL,
			  "The untested rows need %zu more run%s of each, unless --fields names "
			  "them.",
			  shortage->more_for_rest, plural(shortage->more_for_rest));
}

bool is_shortage_note(const struct note *note)
{
	return streq(note->code, "too-few-runs") || streq(note->code, "noise-unknown") ||
	       streq(note->code, "rows-untested");
}

/* A row with a side that has no value at all says so itself. */
static bool lacks_exact_runs(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 1; !row->field.has_mixed_units && i < comparison->sides.len; i++)
		if (row->results[i].verdict == VERDICT_INCOMPARABLE &&
		    (row->results[i].change.comparable ||
		     (row->family == FAMILY_NAMED && !compared_row_complete(comparison, row))))
			return true;
	return false;
}

static void note_inexact_rows(struct comparison *comparison)
{
	AUTO_BUF struct buf names = { 0 };
	size_t count = 0;

	vec_for_each(shown, &comparison->shown) {
		const struct compared_row *row = *shown;

		if (!is_on_screen(comparison, row) || !lacks_exact_runs(comparison, row) ||
		    count++ >= MOST_NAMED_ROWS)
			continue;
		buf_printf(&names, "%s%s", names.len ? ", " : "", row->field.key);
		if (row->section != TOTAL_SECTION)
			buf_printf(&names, " at %s", comparison->sections.at[row->section].name);
	}
	if (count > MOST_NAMED_ROWS)
		buf_printf(&names, " and %zu more", count - MOST_NAMED_ROWS);
	if (count)
		notes_add(&comparison->notes, "rows-inexact", NULL,
			  "Not tested, as some runs have no value or only a lower bound: %s. "
			  "More runs in the same file would not change that.",
			  buf_str(&names));
}

void comparison_note_untested(struct comparison *comparison)
{
	for (size_t side = 1; side < comparison->sides.len; side++) {
		const struct run_shortage own = shortage_of(comparison, side);

		shortage_merge(&comparison->shortage, &own);
	}
	shortage_add_notes(&comparison->shortage,
			   comparison->sides.at[0].runs.at[0].info.cell.column, &comparison->notes);
	if (comparison->tested)
		note_inexact_rows(comparison);
}
