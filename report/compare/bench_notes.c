#include "report/compare/bench_notes.h"

#include "report/compare/untested.h"

void bench_note_why_failed(struct bench_table *table, const struct run_summary *run,
			   const struct bench_label *row, const struct bench_label *column)
{
	static const char *const reasons[] = { "workload-failed", "score-missing",
					       SETTING_CHANGED_NOTE };
	AUTO_FREE char *label = xasprintf("%s%s%s", row->text,
					  *row->text && *column->text ? ": " : "", column->text);

	array_for_each(reason, reasons) {
		vec_for_each(note, &run->notes) {
			if (streq(note->code, *reason)) {
				notes_copy_labelled(&table->notes, label, note);
				return;
			}
		}
	}
}

static bool has_message(const struct run_summary *run, const struct note *note)
{
	vec_for_each(own, &run->notes)
		if (streq(own->message, note->message))
			return true;
	return false;
}

void bench_take_common_notes(struct bench_table *table)
{
	const struct run_summary *first = NULL;

	vec_for_each(placed, &table->layout.runs)
		first = !first && placed->run->succeeded ? placed->run : first;
	for (size_t i = 0; first && i < first->notes.len; i++) {
		bool is_common = true;

		vec_for_each(placed, &table->layout.runs)
			is_common &= !placed->run->succeeded ||
				     has_message(placed->run, &first->notes.at[i]);
		if (is_common)
			notes_copy(&table->notes, &first->notes.at[i]);
	}
}

void bench_take_notes(struct bench_table *table, const struct bench_row *row)
{
	vec_for_each(note, &row->comparison.notes) {
		if (is_shortage_note(note) ||
		    (notes_have(&table->notes, note->code) && !streq(note->code, "runs-left-out") &&
		     !streq(note->code, "threshold-untested") &&
		     !streq(note->code, "rows-inexact")))
			continue;
		notes_copy_labelled(&table->notes,
				    streq(note->code, "lengths-differ") ? "" : row->label->text,
				    note);
	}
}

/* True if the run's --set names the setting, perhaps without "sched/" or by a domain's number. */
static bool is_set_by(const struct run_summary *run, const char *setting)
{
	for (struct substr rest = substr_of(run->info.cell.column), word;
	     (word = substr_word(&rest)).len;) {
		AUTO_FREE char *name = substr_dup(substr_cut(&word, '='));

		if (word.len &&
		    substr_ends(substr_of(setting), strstr(name, "domain") ? basename(name) : name))
			return true;
	}
	return false;
}

/* The commands are compared as they were typed, before {NAME} was filled in. */
void bench_take_setting(struct bench_table *table, const struct comparison *comparison,
			const struct compared_setting *setting)
{
	const bool is_command = streq(setting->name, "command");
	const struct run_summary *first = comparison->sides.at[0].runs.at;
	bool is_in_labels = true;
	char **values;

	vec_for_each(known, &table->settings)
		if (streq(known->name, setting->name))
			return;
	vec_for_each(side, &comparison->sides) {
		const char *value = setting->values[side - comparison->sides.at];

		if (is_command)
			is_in_labels &=
				streq(side->runs.at[0].info.cell.command, first->info.cell.command);
		else if (streq(setting->name, "kernel"))
			is_in_labels &= value && strstr(side->label, value);
		else
			is_in_labels &= !table->pools && is_set_by(side->runs.at, setting->name) &&
					!table->layout.has_settings_in_rows;
	}
	if (is_in_labels)
		return;
	values = xcalloc(table->layout.columns.len, sizeof(*values));
	vec_for_each(side, &comparison->sides) {
		const char *value = is_command ? side->runs.at[0].info.cell.command
					       : setting->values[side - comparison->sides.at];

		values[side->place] = value ? xstrdup(value) : NULL;
	}
	*vec_add(&table->settings) = (struct compared_setting){ setting->name, values };
}

/* Within one batch, they can differ only as the user's --setup has it. */
static const char *setting_between_batches(const struct run_summary *one,
					   const struct run_summary *other)
{
	vec_for_each(setting, &one->info.settings) {
		const char *value = run_info_setting(&other->info, setting->name);

		if (one->info.cell.batch != other->info.cell.batch && value &&
		    !streq(value, setting->value) && !streq(setting->name, "command") &&
		    !substr_starts(substr_of(setting->name), "score "))
			return setting->name;
	}
	return NULL;
}

void bench_note_unlike_rows(struct bench_table *table)
{
	AUTO_FREE const struct run_summary **firsts =
		xcalloc(table->layout.columns.len, sizeof(*firsts));

	vec_for_each(row, &table->rows) {
		vec_for_each(side, &row->comparison.sides) {
			const char *name;

			firsts[side->place] =
				firsts[side->place] ? firsts[side->place] : side->runs.at;
			name = setting_between_batches(firsts[side->place], side->runs.at);
			if (!name)
				continue;
			notes_add(&table->notes, "rows-differ", NULL,
				  "The row %s differs from an earlier one in %s.", row->label->text,
				  name);
			return;
		}
	}
}
