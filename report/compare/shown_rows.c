#include "report/compare/shown_rows.h"

#include <math.h>

/* clang-format off */
static const char *const total_headlines[] = {
	"workload_seconds", "workload_wait_p99_ns", "workload_wait_max_ns", "seconds", "busy_pct", "rq_cpu_time",
	"wait_ns", "wait_per_slice_ns", "wait_p99_ns", "wait_max_ns", "wasted_ns", "pcount", "sched_goidle",
	"ttwu_count", "local_wakeups_pct", "attempts", "failed", "pulled", "hot_pulled", "moves", "balance_ns",
};
/* clang-format on */

static const char *const level_headlines[] = {
	"attempts", "failed", "pulled", "newidle_success_pct", "remote_wakeups_pct", "moves",
};

/* Of --decisions. They are headlines only where they occurred. */
/* clang-format off */
static const char *const decision_headlines[] = {
	"outcome_all_pinned", "outcome_one_task", "outcome_too_big", "outcome_all_refused", "refused_affinity",
	"refused_cache_hot", "refused_throttled", "refused_llc_preference", "wakeups_beside_idle",
};
/* clang-format on */

static bool has_occurred(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 0; row && i < comparison->sides.len; i++)
		if (value_number(row->results[i].median) > 0)
			return true;
	return false;
}

static bool has_value(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 0; row && i < comparison->sides.len; i++)
		if (row->results[i].median.kind != VALUE_ABSENT)
			return true;
	return false;
}

static bool all_have(const struct comparison *comparison, const char *key)
{
	const struct compared_row *row = comparison_row(comparison, TOTAL_SECTION, key);

	for (size_t i = 0; i < comparison->sides.len; i++)
		if (row->results[i].median.kind == VALUE_ABSENT)
			return false;
	return true;
}

static struct compared_row *rate_row(const struct comparison *comparison,
				     const struct compared_row *row)
{
	return row->field.rate_key ? comparison_row(comparison, row->section, row->field.rate_key)
				   : NULL;
}

static void show(struct comparison *comparison, const struct compared_row *row)
{
	if (comparison->per_second && rate_row(comparison, row))
		row = rate_row(comparison, row);
	*vec_add(&comparison->shown) = row;
}

/* Its rate joins too, so that the family does not depend on which of the two is shown. */
static void join_family(struct comparison *comparison, struct compared_row *row, enum family family)
{
	struct compared_row *rate = rate_row(comparison, row);

	row->family = MIN(row->family, family);
	if (rate)
		rate->family = MIN(rate->family, family);
}

/* The table of `bench` has no rows for the levels, unless they are asked for. */
static void add_named(struct comparison *comparison, struct compared_row *row)
{
	const struct query *query = comparison->query;

	if (row->section == TOTAL_SECTION || !comparison->is_of_bench || query->by || query->all)
		join_family(comparison, row, FAMILY_NAMED);
}

static void add_headline(struct comparison *comparison, struct compared_row *row, bool shown)
{
	if (!row)
		return;
	join_family(comparison, row, FAMILY_MAIN);
	if (row->field.is_score || row->field.is_metric)
		add_named(comparison, row);
	if (shown && has_value(comparison, row))
		show(comparison, row);
}

/* True if every side has another row that says much the same, and says it better. */
static bool has_better_row(const struct comparison *comparison, const char *key)
{
	return (streq(key, "seconds") && all_have(comparison, "workload_seconds")) ||
	       (streq(key, "rq_cpu_time") && all_have(comparison, "busy_pct"));
}

static void add_headlines(struct comparison *comparison, size_t section, bool shown)
{
	const bool total = section == TOTAL_SECTION;

	vec_for_each(row, &comparison->rows)
		if (total && row->field.is_score)
			add_headline(comparison, row, shown);
	if (total && shown && !all_have(comparison, "seconds"))
		show(comparison, comparison_row(comparison, section, "jiffies"));
	for (size_t i = 0; i < (total ? ARRAY_SIZE(total_headlines) : ARRAY_SIZE(level_headlines));
	     i++) {
		const char *key = (total ? total_headlines : level_headlines)[i];

		add_headline(comparison, comparison_row(comparison, section, key),
			     shown && !has_better_row(comparison, key));
	}
	array_for_each(key, decision_headlines)
		if (has_occurred(comparison, comparison_row(comparison, section, *key)))
			add_headline(comparison, comparison_row(comparison, section, *key), shown);
	vec_for_each(row, &comparison->rows)
		if (row->section == section && row->field.always_shown)
			add_headline(comparison, row, shown);
}

/*
 * Takes the longest key that the list starts with, since an event's name can hold commas. Gives ""
 * for one that is to be skipped.
 */
static const char *take_key(const struct comparison *comparison, struct substr *rest,
			    struct error *err)
{
	AUTO_FREE char *name = NULL;
	size_t len = strcspn(rest->at, ",");

	vec_for_each(row, &comparison->rows) {
		const size_t key_len = strlen(row->field.key);

		if (key_len > len && substr_starts(*rest, row->field.key) &&
		    strchr(",", rest->at[key_len]))
			len = key_len;
	}
	name = xstrndup(rest->at, len);
	*rest = substr_from(*rest, MIN(len + 1, rest->len));
	return comparison_lacks_score(comparison, name) ? ""
							: comparison_key(comparison, name, err);
}

static int show_fields(struct comparison *comparison, size_t section, struct error *err)
{
	struct substr rest = substr_of(comparison->query->fields);

	do {
		const char *key = take_key(comparison, &rest, err);
		struct compared_row *row = key ? comparison_row(comparison, section, key) : NULL;

		if (!key)
			return -1;
		if (row) {
			add_named(comparison, row);
			show(comparison, row);
		}
	} while (rest.len);
	return 0;
}

static double size_of_change(const struct compared_row *row)
{
	const struct side_result *result = &row->results[1];

	if (result->change.is_new)
		return INFINITY;
	return result->change.pct.kind == VALUE_ABSENT ? -1 : fabs(result->change.pct.real);
}

static int by_change(const void *left, const void *right, void *descending)
{
	const struct compared_row *a = *(const struct compared_row *const *)left;
	const struct compared_row *b = *(const struct compared_row *const *)right;
	const int order = COMPARE(size_of_change(a), size_of_change(b));

	if (!order)
		return COMPARE(a, b);
	return *(bool *)descending ? -order : order;
}

static int show_section(struct comparison *comparison, size_t section, struct error *err)
{
	const struct query *query = comparison->query;
	const size_t first = comparison->shown.len;
	const bool everything = query_wants_all_columns(query) && !query->fields;
	bool descending = query->sort && query->sort[0] == '-';

	add_headlines(comparison, section, !everything && !query->fields);
	if (query->fields && show_fields(comparison, section, err) < 0)
		return -1;
	vec_for_each(row, &comparison->rows)
		if (everything && row->section == section && !row->field.is_rate &&
		    has_value(comparison, row))
			show(comparison, row);
	if (query->sort && comparison->shown.len > first)
		qsort_r(comparison->shown.at + first, comparison->shown.len - first,
			sizeof(*comparison->shown.at), by_change, &descending);
	return 0;
}

bool comparison_is_headed_by_time(const struct comparison *comparison)
{
	vec_for_each(row, &comparison->rows)
		if (row->field.is_score)
			return false;
	return comparison->is_of_bench && !comparison->query->fields;
}

int comparison_choose_rows(struct comparison *comparison, struct error *err)
{
	const struct query *query = comparison->query;
	size_t section = SIZE_MAX;

	if (query->sort && !streq(query->sort + (query->sort[0] == '-'), "change"))
		return error_set(err,
				 "the rows of a diff are fields, so it sorts by 'change' or "
				 "'-change', not '%s'",
				 query->sort);
	vec_for_each(row, &comparison->rows) {
		if (row->section != section && show_section(comparison, row->section, err) < 0)
			return -1;
		section = row->section;
	}
	if (comparison_is_headed_by_time(comparison))
		add_named(comparison,
			  comparison_row(comparison, TOTAL_SECTION, "workload_seconds"));
	return 0;
}

void comparison_show_row(struct comparison *comparison, const struct compared_row *row)
{
	const struct compared_row **shown;
	size_t place = comparison->shown.len;

	vec_for_each(other, &comparison->shown)
		if (*other == row)
			return;
	shown = vec_extend(&comparison->shown, place + 1);
	for (; place && shown[place - 1]->section != row->section && shown[place - 1] > row;
	     place--)
		shown[place] = shown[place - 1];
	shown[place] = row;
}
