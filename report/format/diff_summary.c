#include "report/format/diff_summary.h"

#include <math.h>

#include "lib/human.h"
#include "report/compare/highlights.h"
#include "report/format/value_text.h"

#define MOST_OF_SEVERAL_SIDES 2

static bool is_among(const struct strings *keys, const struct compared_row *row)
{
	for (size_t i = 0; keys && i < keys->len; i++)
		if (row->section == TOTAL_SECTION && streq(keys->at[i], row->field.key))
			return true;
	return false;
}

void put_highlights(struct buf *out, const struct comparison *comparison, size_t side, size_t most,
		    const struct strings *shown)
{
	size_t count = 0;

	vec_for_each(highlight, &comparison->highlights) {
		const struct change change = highlight->row->results[side].change;

		if (highlight->side == side && count < most && !is_among(shown, highlight->row))
			buf_printf(out, "%s%s %s", count++ ? ", " : "", highlight->phrase,
				   change.is_new ? "up from 0" : change_text(change).text);
	}
}

static void put_changes(struct buf *out, const struct comparison *comparison)
{
	const bool several = comparison->sides.len > 2;
	size_t count = 0;

	buf_printf(out, "The largest change%s%s: ", plural(comparison->highlights.len),
		   comparison->per_second ? ", per second" : "");
	for (size_t side = 1; side < comparison->sides.len; side++) {
		AUTO_BUF struct buf changes = { 0 };

		put_highlights(&changes, comparison, side,
			       several ? MOST_OF_SEVERAL_SIDES : SIZE_MAX, NULL);
		if (changes.len && several)
			buf_printf(out, "%sin %s, ", count++ ? "; " : "",
				   comparison->sides.at[side].label);
		buf_puts(out, buf_str(&changes));
	}
	buf_putc(out, '.');
}

static void put_idle_change(struct buf *out, const struct comparison *comparison, size_t side)
{
	const struct compared_row *idle = comparison_row(comparison, TOTAL_SECTION,
							 "idle_time_pct"),
				  *waiting = comparison_row(comparison, TOTAL_SECTION,
							    "waiting_tasks");
	const struct value from = idle->results[0].median, to = idle->results[side].median;
	const double before = value_number(waiting->results[0].median),
		     after = value_number(waiting->results[side].median);

	if (comparison->sides.len > 2)
		buf_printf(out, "In %s, idle", comparison->sides.at[side].label);
	else
		buf_puts(out, "Idle");
	buf_printf(out, " time %s from %s%s to %s while %s%s",
		   value_compare(to, from) > 0 ? "rose" : "fell",
		   from.is_estimate || to.is_estimate ? "about " : "",
		   human_percent(value_number(from)).text, human_percent(value_number(to)).text,
		   waiting->results[0].median.bound || waiting->results[side].median.bound
			   ? "at least "
			   : "",
		   human_whole(before).text);
	if (round(before) != round(after))
		buf_printf(out, " and then %s", human_whole(after).text);
	buf_printf(out, " task%s waited on average. ", round(after) == 1 ? "" : "s");
}

static bool can_compare_waiting(const struct comparison *comparison)
{
	const struct compared_row *row = comparison_row(comparison, TOTAL_SECTION, "wait_ns");

	for (size_t side = 0; row && side < comparison->sides.len; side++)
		if (row->results[side].median.kind == VALUE_ABSENT ||
		    row->results[side].median.bound)
			return false;
	return row;
}

void put_diff_summary(struct buf *out, const struct comparison *comparison)
{
	const char *which = can_compare_waiting(comparison) ? "" : " that can be compared";
	const char *other = "";
	size_t tested = 0, only_named = 0;

	vec_for_each(side, &comparison->sides) {
		if (side->crashed == side->runs.len && !side->left_out)
			buf_printf(
				out,
				"%s run of %s failed, so its numbers are not of the whole work. ",
				side->crashed > 1 ? "Every" : "The", side->label);
		tested += comparison_side_tested(comparison, (size_t)(side - comparison->sides.at));
		only_named += comparison_side_tested_only_named(
			comparison, (size_t)(side - comparison->sides.at));
	}
	for (size_t side = 1; side < comparison->sides.len; side++) {
		if (!comparison->sides.at[side].has_idle_change)
			continue;
		put_idle_change(out, comparison, side);
		other = " other";
	}
	if (comparison->highlights.len)
		put_changes(out, comparison);
	else if (tested && tested == only_named)
		buf_puts(out, "No score or named field changed by more than noise explains. The "
			      "other rows need more runs.");
	else if (tested)
		buf_printf(
			out,
			"No%s score, time or main counter%s changed by more than noise explains.",
			other, which);
	else
		buf_printf(out, "No%s score, time or main counter%s changed by %d%%.", other, which,
			   LEAST_UNTESTED_PCT);

	if (!tested)
		buf_puts(out, " This was not tested: there are too few runs to know the noise.");
	else if (tested < comparison->sides.len - 1 || (only_named && only_named < tested))
		buf_puts(out, " Only the sides with enough runs were tested.");
	else if (comparison->highlights.len)
		buf_puts(out, comparison->highlights.len > 1
				      ? " They were tested, and noise does not explain them."
				      : " It was tested, and noise does not explain it.");
	if (!can_compare_waiting(comparison))
		buf_puts(out,
			 " Waiting cannot be compared: a side lacks it, or has a lower bound.");
}
