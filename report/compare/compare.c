#include "report/compare/compare.h"

#include "report/compare/compared_rows.h"
#include "report/compare/highlights.h"
#include "report/compare/settings.h"
#include "report/compare/shown_rows.h"
#include "report/compare/thresholds.h"
#include "report/compare/untested.h"
#include "report/compare/verdicts.h"

static void leave_out_failed_runs(struct comparison *comparison, struct compared_side *side)
{
	size_t good = 0;

	vec_for_each(run, &side->runs) {
		good += run->succeeded;
		side->crashed +=
			run->info.outcome.status || run->info.outcome.interrupted ||
			notes_have(&run->notes, SETTING_CHANGED_NOTE) ||
			(run->info.outcome.has_status && run_info_missing_score(&run->info));
	}
	if (!good || good == side->runs.len)
		return;
	side->left_out = side->runs.len - good;
	good = 0;
	vec_for_each(run, &side->runs) {
		if (run->succeeded)
			side->runs.at[good++] = *run;
		else
			run_summary_free(run);
	}
	side->runs.len = good;
	notes_add(&comparison->notes, "runs-left-out", NULL,
		  "%s%s %zu run%s that failed or did not finish.", side->label,
		  *side->label ? ": left out" : "Left out", side->left_out, plural(side->left_out));
}

static size_t runs_with_note(const struct compared_side *side, const char *code)
{
	size_t count = 0;

	vec_for_each(run, &side->runs)
		count += notes_have(&run->notes, code);
	return count;
}

/* Each kind of note once a side, from the first run that has it. The label says if not all do. */
static void copy_notes(struct comparison *comparison, const struct compared_side *side)
{
	const size_t first = comparison->notes.len;

	vec_for_each(run, &side->runs) {
		vec_for_each(note, &run->notes) {
			AUTO_FREE char *label = NULL;
			bool known = false;
			size_t runs;

			for (size_t i = first; i < comparison->notes.len; i++)
				known |= streq(comparison->notes.at[i].code, note->code);
			if (known)
				continue;
			runs = runs_with_note(side, note->code);
			label = runs == side->runs.len
					? xstrdup(side->label)
					: xasprintf("%s%s %zu of %zu runs", side->label,
						    *side->label ? ", in" : "In", runs,
						    side->runs.len);
			notes_copy_labelled(&comparison->notes, label, note);
		}
	}
}

static void choose_denominator(struct comparison *comparison)
{
	const struct compared_row *length = comparison_row(comparison, TOTAL_SECTION, "seconds");
	bool timed = true, differ = false;

	for (size_t i = 0; i < comparison->sides.len; i++)
		timed &= length->results[i].median.kind != VALUE_ABSENT;
	if (!timed)
		length = comparison_row(comparison, TOTAL_SECTION, "jiffies");
	for (size_t i = 1; i < comparison->sides.len; i++)
		differ |= lengths_differ(length->results[0].median, length->results[i].median) &&
			  differs_alone(comparison, length, i);

	comparison->per_second = comparison->query->per == PER_SECOND ||
				 (comparison->query->per == PER_DEFAULT && differ && timed);
	if (differ && !timed)
		notes_add(&comparison->notes, "lengths-differ", NULL,
			  "The runs differ in length, so totals mislead. Give --hz for rates.");
	else if (differ && comparison->per_second)
		notes_add(&comparison->notes, "lengths-differ", NULL,
			  "The runs differ in length, so amounts are per second; --per run shows "
			  "totals.");
}

static void note_delayed_dequeue(struct comparison *comparison)
{
	bool before = false, since = false;

	vec_for_each(side, &comparison->sides) {
		vec_for_each(run, &side->runs) {
			const uint32_t kernel = kernel_version(run->info.kernel);

			/* Version 16 of the file began in Linux 6.10, and version 17 in 6.14. */
			before |= kernel ? kernel < KERNEL_VERSION(6, 12) : run->version == 15;
			since |= kernel ? kernel >= KERNEL_VERSION(6, 12) : run->version >= 17;
		}
	}
	if (before && since)
		notes_add(&comparison->notes, "sleep-as-waiting", NULL,
			  "The kernels are on both sides of Linux 6.12, from which a migrated "
			  "task's sleep can be booked as waiting.");
}

static void note_tracing(struct comparison *comparison)
{
	bool with = false, without = false;

	vec_for_each(side, &comparison->sides) {
		vec_for_each(run, &side->runs) {
			with |= run->is_traced;
			without |= !run->is_traced;
		}
	}
	comparison->mixes_tracing = with && without;
	if (comparison->mixes_tracing)
		notes_add(&comparison->notes, "mixed-tracing", NULL,
			  "Only some runs have a trace, which counts more of a short wait than the "
			  "kernel does. Compare their run_delay, and not their wait_ns.");
}

/* A metric need only make sense on one side; on the others it is absent. */
static int check_metrics(const struct comparison *comparison, struct error *err)
{
	vec_for_each(metric, &comparison->query->metrics) {
		AUTO_FREE char *name =
			substr_dup(substr_trim((struct substr){ *metric, strcspn(*metric, "=") }));
		bool defined = false;

		vec_for_each(side, &comparison->sides) {
			const struct column *column = columns_get(&side->runs.at[0].columns, name);

			defined |= column && column->kind == COLUMN_USER;
		}
		if (!defined)
			return columns_define(&comparison->sides.at[0].runs.at[0].columns, *metric,
					      err);
	}
	return 0;
}

int comparison_make(struct comparison *comparison, struct error *err)
{
	if (check_metrics(comparison, err) < 0)
		return -1;
	vec_for_each(side, &comparison->sides) {
		leave_out_failed_runs(comparison, side);
		copy_notes(comparison, side);
	}
	note_delayed_dequeue(comparison);
	note_tracing(comparison);
	comparison_find_settings(comparison);
	comparison_make_rows(comparison);
	choose_denominator(comparison);
	if (comparison_choose_rows(comparison, err) < 0 ||
	    comparison_mark_thresholds(comparison, err) < 0)
		return -1;
	comparison_test(comparison);
	comparison_note_untested(comparison);
	comparison_check_thresholds(comparison);
	comparison_find_highlights(comparison);
	return 0;
}
