#include "report/compare/compare.h"

#include <math.h>

/* Sides whose lengths differ by more than this are shown per second. */
#define LENGTH_TOLERANCE 0.05

const char *const verdict_names[] = {
	[VERDICT_HIGHER] = "higher",
	[VERDICT_LOWER] = "lower",
	[VERDICT_NOT_SHOWN] = "not-shown",
	[VERDICT_UNTESTED] = "untested",
	[VERDICT_INCOMPARABLE] = "incomparable",
};

/* A run's length is no counter, but is compared like one. */
static const struct expr no_expr = { EXPR_NUMBER };
static const struct length {
	struct column column;
	size_t offset;
} lengths[] = {
	{ { COLUMN_METRIC, "workload_seconds", "workload_seconds", "workload_seconds", .per = "run",
	    .unit = { UNIT_NUMBER, "s" }, .expr = &no_expr },
	  offsetof(struct run_summary, workload_seconds) },
	{ { COLUMN_METRIC, "seconds", "seconds", "seconds", .per = "run",
	    .unit = { UNIT_NUMBER, "s" }, .expr = &no_expr },
	  offsetof(struct run_summary, seconds) },
	{ { COLUMN_METRIC, "jiffies", "jiffies", "jiffies", .per = "run", .unit = { UNIT_COUNT },
	    .expr = &no_expr },
	  offsetof(struct run_summary, jiffies) },
};

/* A run's values in each scope; NULL where it lacks the level. */
struct matched_run {
	const struct run_summary *summary;
	VEC(const struct value *) values;
};

struct matched_runs {
	struct matched_run *at; /* side after side */
	size_t len, cap;
};

static void match_runs(struct comparison *comparison, struct matched_runs *runs)
{
	struct level_matcher matcher = { 0 };

	vec_for_each(side, &comparison->sides) {
		vec_for_each(summary, &side->runs) {
			struct matched_run *run = vec_add(runs);
			size_t indices[MAX_LEVELS];

			levels_match(&matcher, summary->levels.at, summary->levels.len, indices);
			run->summary = summary;
			vec_extend(&run->values, matcher.known.len + 1)[TOTAL_SCOPE] =
				summary->total;
			for (size_t i = 0; i < summary->levels.len; i++)
				run->values.at[indices[i] + 1] = summary->level_values.at[i];
		}
	}
	*vec_add(&comparison->scopes) = (struct level){ "total" };
	vec_for_each(scope, &matcher.known)
		*vec_add(&comparison->scopes) = scope->level;
	vec_free(&matcher.known);
}

static struct value value_in(const struct matched_run *run, const struct compared_row *row)
{
	const struct column *own;

	array_for_each(length, lengths)
		if (row->column == &length->column)
			return *(const struct value *)((const char *)run->summary + length->offset);
	own = columns_get(&run->summary->columns, row->column->key);
	if (!own || row->scope >= run->values.len || !run->values.at[row->scope])
		return (struct value){ 0 };
	return run->values.at[row->scope][own->index];
}

static int ascending(const void *a, const void *b)
{
	return value_compare(*(const struct value *)a, *(const struct value *)b);
}

/* Reorders the values, none of which is absent. */
static struct value median_of(struct value *values, size_t count)
{
	struct value low, high, median;

	qsort(values, count, sizeof(*values), ascending);
	low = values[(count - 1) / 2];
	high = values[count / 2];
	median = value_real(value_number(low) / 2 + value_number(high) / 2);
	if (low.kind == VALUE_COUNT && high.kind == VALUE_COUNT &&
	    (high.count - low.count) % 2 == 0)
		median = (struct value){ VALUE_COUNT,
					 .count = low.count + (high.count - low.count) / 2 };
	for (size_t i = 0; i < count; i++) {
		median.bound |= values[i].bound;
		median.missed = fmaxf(median.missed, values[i].missed);
	}
	return median;
}

static void measure_side(struct figure *figure, const struct compared_row *row,
			 const struct matched_run *runs, size_t count)
{
	AUTO_FREE struct value *values = xcalloc(count, sizeof(*values));
	size_t present = 0;

	figure->samples = xcalloc(count, sizeof(*figure->samples));
	for (size_t i = 0; i < count; i++) {
		values[present] = value_in(&runs[i], row);
		figure->samples[i] = value_number(values[present]);
		present += values[present].kind != VALUE_ABSENT;
	}
	if (!present)
		return;
	figure->median = median_of(values, present);
	figure->sound = present == count && !figure->median.bound;
	if (present == 1 || figure->median.bound)
		return;
	for (size_t i = 0; i < present; i++)
		values[i] =
			value_real(fabs(value_number(values[i]) - value_number(figure->median)));
	figure->spread = median_of(values, present);
	figure->spread_pct =
		value_real(100 * figure->spread.real / fabs(value_number(figure->median)));
}

struct figure figure_against(struct value base, struct value value)
{
	const double from = value_number(base), to = value_number(value);
	struct figure figure = { .median = value, .verdict = VERDICT_INCOMPARABLE };

	if (isnan(from) || isnan(to) || base.bound || value.bound)
		return figure;
	figure.verdict = VERDICT_UNTESTED;
	figure.is_new = from == 0 && to != 0;
	figure.change_pct = value_real(from == to ? 0 : 100 * ((to - from) / fabs(from)));
	return figure;
}

static void measure_row(const struct comparison *comparison, struct compared_row *row,
			const struct matched_runs *runs)
{
	row->figures = xcalloc(comparison->sides.len, sizeof(*row->figures));
	for (size_t i = 0, first = 0; first < runs->len;
	     first += comparison->sides.at[i++].runs.len) {
		struct figure *figure = &row->figures[i], against;

		measure_side(figure, row, &runs->at[first], comparison->sides.at[i].runs.len);
		if (!i)
			continue;
		against = figure_against(row->figures[0].median, figure->median);
		figure->verdict = figure->sound && row->figures[0].sound ? against.verdict
									 : VERDICT_INCOMPARABLE;
		figure->is_new = against.is_new;
		figure->change_pct = against.change_pct;
	}
}

struct compared_row *comparison_row(const struct comparison *comparison, size_t scope,
				    const char *key)
{
	vec_for_each(row, &comparison->rows)
		if (row->scope == scope && streq(row->column->key, key))
			return row;
	return NULL;
}

/* Every column that any run has, in the order of the first that has it. */
static void list_columns(const struct matched_runs *runs, struct column_list *list)
{
	array_for_each(length, lengths)
		*vec_add(list) = &length->column;
	vec_for_each(run, runs) {
		size_t place = ARRAY_SIZE(lengths);

		vec_for_each(column, &run->summary->columns.all) {
			size_t found = place;

			while (found < list->len && !streq(list->at[found]->key, (*column)->key))
				found++;
			for (size_t i = 0; found == list->len && i < place; i++)
				found = streq(list->at[i]->key, (*column)->key) ? i : found;
			if (found < list->len) {
				place = found + 1;
			} else if (column_exists(*column) &&
				   ((*column)->kind != COLUMN_RATE ||
				    run->summary->seconds.kind != VALUE_ABSENT)) {
				vec_extend(list, list->len + 1);
				memmove(list->at + place + 1, list->at + place,
					(list->len - 1 - place) * sizeof(*list->at));
				list->at[place++] = *column;
			}
		}
	}
}

/* Levels go innermost first, though a later side may be the one that has the innermost. */
static size_t next_scope(const struct comparison *comparison, const bool *done)
{
	size_t best = SIZE_MAX;

	for (size_t i = 0; i < comparison->scopes.len; i++)
		if (!done[i] &&
		    (best == SIZE_MAX || level_name_rank(comparison->scopes.at[i].name) <
						 level_name_rank(comparison->scopes.at[best].name)))
			best = i;
	return best;
}

static void make_rows(struct comparison *comparison)
{
	struct matched_runs runs = { 0 };
	struct column_list columns = { 0 };
	AUTO_FREE bool *done = NULL;

	match_runs(comparison, &runs);
	list_columns(&runs, &columns);
	done = xcalloc(comparison->scopes.len, sizeof(*done));
	for (size_t scope; (scope = next_scope(comparison, done)) != SIZE_MAX; done[scope] = true) {
		vec_for_each(column, &columns) {
			struct compared_row row = { scope, *column };

			if (scope != TOTAL_SCOPE && !((*column)->expr->owners & OF_DOMAIN))
				continue;
			measure_row(comparison, &row, &runs);
			*vec_add(&comparison->rows) = row;
		}
	}
	vec_for_each(run, &runs)
		vec_free(&run->values);
	vec_free(&runs);
	vec_free(&columns);
}

static void leave_out_unsound(struct comparison *comparison, struct compared_side *side)
{
	size_t sound = 0;

	vec_for_each(run, &side->runs)
		sound += run->sound;
	if (!sound || sound == side->runs.len)
		return;
	side->left_out = side->runs.len - sound;
	sound = 0;
	vec_for_each(run, &side->runs) {
		if (run->sound)
			side->runs.at[sound++] = *run;
		else
			run_summary_free(run);
	}
	side->runs.len = sound;
	notes_add(&comparison->notes, "runs-left-out", NULL,
		  "%s: left out %zu run%s that failed or did not finish.", side->label,
		  side->left_out, plural(side->left_out));
}

/* Each kind of note once a side, under the side's label. */
static void carry_notes(struct comparison *comparison, const struct compared_side *side)
{
	const size_t first = comparison->notes.len;

	vec_for_each(run, &side->runs) {
		vec_for_each(note, &run->notes) {
			bool known = false;

			for (size_t i = first; i < comparison->notes.len; i++)
				known |= streq(comparison->notes.at[i].code, note->code);
			if (!known)
				notes_copy_labelled(&comparison->notes, side->label, note);
		}
	}
}

bool lengths_differ(struct value base, struct value length)
{
	return fabs(value_number(length) - value_number(base)) >
	       LENGTH_TOLERANCE * value_number(base);
}

static void choose_denominator(struct comparison *comparison)
{
	const struct compared_row *length = comparison_row(comparison, TOTAL_SCOPE, "seconds");
	bool timed = true, differ = false;

	for (size_t i = 0; i < comparison->sides.len; i++)
		timed &= length->figures[i].median.kind != VALUE_ABSENT;
	if (!timed)
		length = comparison_row(comparison, TOTAL_SCOPE, "jiffies");
	for (size_t i = 1; i < comparison->sides.len; i++)
		differ |= lengths_differ(length->figures[0].median, length->figures[i].median);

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

int comparison_make(struct comparison *comparison, struct error *err)
{
	vec_for_each(side, &comparison->sides) {
		leave_out_unsound(comparison, side);
		carry_notes(comparison, side);
	}
	comparison_find_settings(comparison);
	make_rows(comparison);
	choose_denominator(comparison);
	if (comparison_choose_rows(comparison, err) < 0 ||
	    comparison_mark_thresholds(comparison, err) < 0)
		return -1;
	comparison_judge(comparison);
	comparison_check_thresholds(comparison);
	return 0;
}

void comparison_free(struct comparison *comparison)
{
	vec_for_each(row, &comparison->rows) {
		for (size_t i = 0; i < comparison->sides.len; i++)
			free(row->figures[i].samples);
		free(row->figures);
	}
	vec_for_each(setting, &comparison->settings) {
		for (size_t i = 0; i < comparison->sides.len; i++)
			free(setting->values[i]);
		free(setting->values);
	}
	vec_for_each(side, &comparison->sides) {
		vec_for_each(run, &side->runs)
			run_summary_free(run);
		vec_free(&side->runs);
	}
	vec_for_each(threshold, &comparison->thresholds) {
		free(threshold->text);
		free(threshold->name);
	}
	vec_for_each(failure, &comparison->failures)
		free(*failure);
	vec_free(&comparison->rows);
	vec_free(&comparison->settings);
	vec_free(&comparison->sides);
	vec_free(&comparison->thresholds);
	vec_free(&comparison->failures);
	vec_free(&comparison->scopes);
	vec_free(&comparison->shown);
	notes_free(&comparison->notes);
}

bool compared_row_complete(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 0; i < comparison->sides.len; i++)
		if (row->figures[i].median.kind != VALUE_ABSENT && !row->figures[i].sound)
			return false;
	return true;
}
