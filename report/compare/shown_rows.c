/* Which of a comparison's rows its table shows, and in what order. */
#include <math.h>

#include "report/compare/compare.h"

static const char *const total_headlines[] = {
	"workload_seconds",  "seconds", "busy_pct",	"rq_cpu_time", "run_delay",
	"wait_per_slice_ns", "pcount",	"sched_goidle", "ttwu_count",  "local_wakeups_pct",
	"attempts",	     "failed",	"pulled",	"hot_pulled",
};

static const char *const level_headlines[] = {
	"attempts", "failed", "pulled", "newidle_success_pct", "remote_wakeups_pct",
};

const char *comparison_key(const struct comparison *comparison, const char *name, struct error *err)
{
	struct nearest nearest = { name };

	vec_for_each(row, &comparison->rows) {
		if (streq(row->column->key, name))
			return row->column->key;
		nearest_offer(&nearest, row->column->key);
	}
	vec_for_each(side, &comparison->sides) {
		const struct column *column = columns_find(&side->runs.at[0].columns, name, err);

		if (column && comparison_row(comparison, TOTAL_SCOPE, column->key))
			return column->key;
	}
	nearest_describe(&nearest, "field", err);
	return NULL;
}

static bool has_value(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 0; row && i < comparison->sides.len; i++)
		if (row->figures[i].median.kind != VALUE_ABSENT)
			return true;
	return false;
}

static bool all_have(const struct comparison *comparison, const char *key)
{
	const struct compared_row *row = comparison_row(comparison, TOTAL_SCOPE, key);

	for (size_t i = 0; i < comparison->sides.len; i++)
		if (row->figures[i].median.kind == VALUE_ABSENT)
			return false;
	return true;
}

static struct compared_row *rate_row(const struct comparison *comparison,
				     const struct compared_row *row)
{
	return row->column->rate ? comparison_row(comparison, row->scope, row->column->rate->key)
				 : NULL;
}

static void show(struct comparison *comparison, const struct compared_row *row)
{
	if (comparison->per_second && rate_row(comparison, row))
		row = rate_row(comparison, row);
	*vec_add(&comparison->shown) = row;
}

/* Both denominators are headlines, so that which tests are made does not depend on the data. */
static void add_headline(struct comparison *comparison, struct compared_row *row, bool shown)
{
	if (!row)
		return;
	row->decisive = true;
	if (rate_row(comparison, row))
		rate_row(comparison, row)->decisive = true;
	if (shown && has_value(comparison, row))
		show(comparison, row);
}

/* Of two rows that say much the same, the table shows the better one that every side has. */
static bool is_understudy(const struct comparison *comparison, const char *key)
{
	return (streq(key, "seconds") && all_have(comparison, "workload_seconds")) ||
	       (streq(key, "rq_cpu_time") && all_have(comparison, "busy_pct"));
}

static void add_headlines(struct comparison *comparison, size_t scope, bool shown)
{
	const bool total = scope == TOTAL_SCOPE;

	if (total && shown && !all_have(comparison, "seconds"))
		show(comparison, comparison_row(comparison, scope, "jiffies"));
	for (size_t i = 0; i < (total ? ARRAY_SIZE(total_headlines) : ARRAY_SIZE(level_headlines));
	     i++) {
		const char *key = (total ? total_headlines : level_headlines)[i];

		add_headline(comparison, comparison_row(comparison, scope, key),
			     shown && !is_understudy(comparison, key));
	}
	vec_for_each(row, &comparison->rows) {
		const struct column *column = row->column;

		if (row->scope == scope &&
		    (column->requested || (column->kind == COLUMN_COUNTER &&
					   substr_starts(substr_of(column->name), "extra"))))
			add_headline(comparison, row, shown);
	}
}

/* Takes the longest key that the list starts with, since an event's name can hold commas. */
static const char *take_key(const struct comparison *comparison, struct substr *rest,
			    struct error *err)
{
	AUTO_FREE char *name = NULL;
	size_t len = strcspn(rest->at, ",");

	vec_for_each(row, &comparison->rows) {
		const size_t key_len = strlen(row->column->key);

		if (key_len > len && substr_starts(*rest, row->column->key) &&
		    strchr(",", rest->at[key_len]))
			len = key_len;
	}
	name = xstrndup(rest->at, len);
	*rest = substr_from(*rest, MIN(len + 1, rest->len));
	return comparison_key(comparison, name, err);
}

static int show_fields(struct comparison *comparison, size_t scope, struct error *err)
{
	struct substr rest = substr_of(comparison->query->fields);

	do {
		const char *key = take_key(comparison, &rest, err);

		if (!key)
			return -1;
		if (comparison_row(comparison, scope, key))
			show(comparison, comparison_row(comparison, scope, key));
	} while (rest.len);
	return 0;
}

static double size_of_change(const struct compared_row *row)
{
	const struct figure *figure = &row->figures[1];

	if (figure->is_new)
		return INFINITY;
	return figure->change_pct.kind == VALUE_ABSENT ? -1 : fabs(figure->change_pct.real);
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

static int show_scope(struct comparison *comparison, size_t scope, struct error *err)
{
	const struct query *query = comparison->query;
	const size_t first = comparison->shown.len;
	const bool everything = query_wants_all_columns(query) && !query->fields;
	bool descending = query->sort && query->sort[0] == '-';

	add_headlines(comparison, scope, !everything && !query->fields);
	if (query->fields && show_fields(comparison, scope, err) < 0)
		return -1;
	vec_for_each(row, &comparison->rows)
		if (everything && row->scope == scope && row->column->kind != COLUMN_RATE &&
		    has_value(comparison, row))
			show(comparison, row);
	if (query->sort && comparison->shown.len > first)
		qsort_r(comparison->shown.at + first, comparison->shown.len - first,
			sizeof(*comparison->shown.at), by_change, &descending);
	return 0;
}

int comparison_choose_rows(struct comparison *comparison, struct error *err)
{
	const struct query *query = comparison->query;
	size_t scope = SIZE_MAX;

	if (query->sort && !streq(query->sort + (query->sort[0] == '-'), "change"))
		return error_set(err,
				 "the rows of a diff are fields, so it sorts by 'change' or "
				 "'-change', not '%s'",
				 query->sort);
	vec_for_each(row, &comparison->rows) {
		if (row->scope != scope && show_scope(comparison, row->scope, err) < 0)
			return -1;
		scope = row->scope;
	}
	return 0;
}
