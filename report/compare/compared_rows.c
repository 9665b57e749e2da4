#include "report/compare/compared_rows.h"

#include <math.h>

/* A run's values in each section; NULL where it lacks the level. */
struct matched_run {
	const struct run_summary *summary;
	VEC(const struct value *) values;
};

struct matched_runs {
	struct matched_run *at; /* side after side */
	size_t len, cap;
};

struct fields {
	struct compared_field *at;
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
			vec_extend(&run->values, matcher.known.len + 1)[TOTAL_SECTION] =
				summary->total;
			for (size_t i = 0; i < summary->levels.len; i++)
				run->values.at[indices[i] + 1] = summary->level_values.at[i];
		}
	}
	*vec_add(&comparison->sections) = (struct level){ "total" };
	vec_for_each(known, &matcher.known)
		*vec_add(&comparison->sections) = known->level;
	vec_free(&matcher.known);
}

static struct value value_in(const struct matched_run *run, const struct compared_row *row)
{
	const struct column *own;

	if (row->field.is_run_value)
		return run_values_get(&run->summary->run_values, row->field.key);
	own = columns_get(&run->summary->columns, row->field.key);
	if (!own || row->section >= run->values.len || !run->values.at[row->section])
		return (struct value){ 0 };
	return run->values.at[row->section][own->index];
}

static void measure_side(struct side_result *result, const struct compared_row *row,
			 const struct matched_run *runs, size_t count)
{
	AUTO_FREE struct value *values = xcalloc(count, sizeof(*values));
	size_t present = 0;

	result->by_run = xcalloc(count, sizeof(*result->by_run));
	for (size_t i = 0; i < count; i++) {
		values[present] = value_in(&runs[i], row);
		result->by_run[i] = value_number(values[present]);
		present += values[present].kind != VALUE_ABSENT;
	}
	if (!present)
		return;
	result->median = values_median(values, present);
	result->exact = present == count && !result->median.bound;
	if (present == 1 || result->median.bound)
		return;
	for (size_t i = 0; i < present; i++)
		values[i] =
			value_real(fabs(value_number(values[i]) - value_number(result->median)));
	result->spread = values_median(values, present);
	result->spread_pct =
		value_real(100 * result->spread.real / fabs(value_number(result->median)));
}

/* It is of trimmed means, so it is widened if need be to take in the change of the medians. */
static void find_interval(struct side_result *result, size_t runs, const struct side_result *base,
			  size_t base_runs)
{
	struct change_interval *interval = &result->interval;

	if (MIN(runs, base_runs) < 2 || value_number(base->median) == 0)
		return;
	*interval = interval_of_change(base->by_run, base_runs, result->by_run, runs);
	interval->low.real = fmin(interval->low.real, result->change.pct.real);
	interval->high.real = fmax(interval->high.real, result->change.pct.real);
}

static void measure_row(const struct comparison *comparison, struct compared_row *row,
			const struct matched_runs *runs)
{
	struct side_result *base = row->results = xcalloc(comparison->sides.len, sizeof(*base));

	for (size_t i = 0, first = 0; first < runs->len;
	     first += comparison->sides.at[i++].runs.len) {
		struct side_result *result = &row->results[i];

		measure_side(result, row, &runs->at[first], comparison->sides.at[i].runs.len);
		if (result == base)
			continue;
		result->verdict = VERDICT_INCOMPARABLE;
		if (row->field.has_mixed_units)
			continue;
		result->change = change_between(base->median, result->median);
		if (!result->exact || !base->exact)
			continue;
		result->verdict = VERDICT_UNTESTED;
		find_interval(result, comparison->sides.at[i].runs.len, base,
			      comparison->sides.at[0].runs.len);
	}
}

/* Notes it if the runs do not all give the score in one unit. */
static bool check_score_unit(struct comparison *comparison, const struct matched_runs *runs,
			     const char *name)
{
	const struct score_unit *first = NULL;

	vec_for_each(run, runs) {
		vec_for_each(score, &run->summary->info.scores) {
			if (!score->found || !streq(score->name, name))
				continue;
			if (first && !score_units_agree(first, &score->unit)) {
				notes_add(&comparison->notes, "score-units-differ", NULL,
					  "The score %s is in %s in one run and in %s in another, "
					  "so neither it nor any --metric is compared.",
					  name, score_unit_name(first),
					  score_unit_name(&score->unit));
				return false;
			}
			first = first && first->knows_word_beside ? first : &score->unit;
		}
	}
	return true;
}

static void check_score_units(struct comparison *comparison, const struct matched_runs *runs,
			      struct fields *fields)
{
	bool has_mixed_score = false;

	vec_for_each(field, fields) {
		field->has_mixed_units =
			field->is_score && !check_score_unit(comparison, runs, field->key);
		has_mixed_score |= field->has_mixed_units;
	}
	vec_for_each(field, fields) {
		field->has_mixed_units |= field->is_metric && has_mixed_score;
		/* Its values are then shown as they were read. */
		if (field->has_mixed_units && field->is_score) {
			field->unit = (struct unit){ UNIT_SCORE };
			field->unit_name = unit_name(field->unit);
		}
	}
}

static struct compared_field field_of_column(const struct column *column)
{
	return (struct compared_field){
		.key = column->key,
		.amount_key = (column->amount ? column->amount : column)->key,
		.rate_key = column->rate ? column->rate->key : NULL,
		.per = column->per,
		.unit_name = column_unit_name(column),
		.unit = column->unit,
		.is_metric = column->kind == COLUMN_USER,
		.is_rate = column->kind == COLUMN_RATE,
		.by_level = column->expr->owners & OF_DOMAIN,
		.always_shown = column->requested || column->is_extra,
	};
}

static struct compared_field field_of_run_value(const struct run_value *value)
{
	return (struct compared_field){
		.key = value->key,
		.amount_key = value->key,
		.per = value->per ? value->per : "run",
		.unit_name = unit_name(value->unit),
		.unit = value->unit,
		.is_run_value = true,
		.is_score = value->is_score,
	};
}

/*
 * Moves *place to just after the field. If the list lacks it and `add` is set, it goes in at
 * *place. Runs mostly have the same fields in the same order, so the search starts there.
 */
static void merge_field(struct fields *fields, struct compared_field field, bool add, size_t *place)
{
	for (size_t i = 0; i < fields->len; i++) {
		const size_t at = (*place + i) % fields->len;

		if (streq(fields->at[at].key, field.key)) {
			*place = at + 1;
			return;
		}
	}
	if (!add)
		return;
	vec_extend(fields, fields->len + 1);
	memmove(fields->at + *place + 1, fields->at + *place,
		(fields->len - 1 - *place) * sizeof(*fields->at));
	fields->at[(*place)++] = field;
}

/* Every field that any run has, in the order of the first run that has it. */
static void list_fields(const struct matched_runs *runs, struct fields *fields)
{
	vec_for_each(run, runs) {
		const struct run_summary *summary = run->summary;
		const bool has_rates =
			run_values_get(&summary->run_values, "seconds").kind != VALUE_ABSENT;
		size_t place = 0;

		vec_for_each(value, &summary->run_values)
			merge_field(fields, field_of_run_value(value), true, &place);
		vec_for_each(column, &summary->columns.all)
			merge_field(fields, field_of_column(*column),
				    column_exists(*column) &&
					    !((*column)->expr->owners & OF_MEMBERS) &&
					    ((*column)->kind != COLUMN_RATE || has_rates),
				    &place);
	}
}

/* Levels go innermost first, though a later side may be the one that has the innermost. */
static size_t next_section(const struct comparison *comparison, const bool *done)
{
	size_t best = SIZE_MAX;

	for (size_t i = 0; i < comparison->sections.len; i++)
		if (!done[i] && (best == SIZE_MAX ||
				 level_name_rank(comparison->sections.at[i].name) <
					 level_name_rank(comparison->sections.at[best].name)))
			best = i;
	return best;
}

void comparison_make_rows(struct comparison *comparison)
{
	struct matched_runs runs = { 0 };
	struct fields fields = { 0 };
	AUTO_FREE bool *done = NULL;

	match_runs(comparison, &runs);
	list_fields(&runs, &fields);
	check_score_units(comparison, &runs, &fields);
	done = xcalloc(comparison->sections.len, sizeof(*done));
	for (size_t section; (section = next_section(comparison, done)) != SIZE_MAX;
	     done[section] = true) {
		vec_for_each(field, &fields) {
			struct compared_row row = { section, *field, FAMILY_OTHER };

			if (section != TOTAL_SECTION && !field->by_level)
				continue;
			measure_row(comparison, &row, &runs);
			*vec_add(&comparison->rows) = row;
		}
	}
	vec_for_each(run, &runs)
		vec_free(&run->values);
	vec_free(&runs);
	vec_free(&fields);
}
