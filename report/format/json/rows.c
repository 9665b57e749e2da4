#include "report/format/json/rows.h"

#include "parse/sources/events.h"
#include "report/tables/time_text.h"

#define METRIC_KINDS (1 << COLUMN_METRIC | 1 << COLUMN_COVERAGE | 1 << COLUMN_USER)

struct values {
	struct json *json;
	const struct columns *columns;
	const struct scope *scope;
	enum counter_owner owner;
};

/* With `exact_only`, a lower bound is written as null. Returns true if there was none. */
static bool put_columns(const struct values *v, const char *key, unsigned kinds, bool exact_only)
{
	bool exact = true;

	json_object(v->json, key);
	vec_for_each(column, &v->columns->all) {
		struct value value;

		if (!(kinds >> (*column)->kind & 1) ||
		    !scope_has_column(v->scope, *column, v->owner))
			continue;
		value = column_value(*column, v->scope);
		exact &= !value.bound;
		json_value(v->json, (*column)->name,
			   exact_only && value.bound ? (struct value){ 0 } : value);
	}
	json_end(v->json);
	return exact;
}

static void put_events(const struct values *v)
{
	json_bool(v->json, "events_complete", put_columns(v, "events", 1 << COLUMN_EVENT, false));
}

void json_values(struct json *json, const struct view *view, const struct scope *scope,
		 enum counter_owner owner)
{
	const struct values v = { json, view->columns, scope, owner };
	bool complete;

	if (owner == OF_BUS) {
		put_events(&v);
		put_columns(&v, "metrics", METRIC_KINDS, true);
		return;
	}
	/* In a row that says it is complete, no number may be a lower bound. */
	complete = scope_complete(scope, owner);
	json_bool(json, "complete", complete);
	put_columns(&v, "counters", 1 << COLUMN_COUNTER, complete);
	put_columns(&v, "metrics", METRIC_KINDS, complete);
	if (owner == OF_CPU && scope->kind != SCOPE_MEMBER && run_events(view->account->info)->len)
		put_events(&v);
}

static struct value seconds_of(const struct view *view, uint64_t elapsed)
{
	return view->account->timed ? value_real((double)elapsed / NS_PER_SECOND)
				    : (struct value){ 0 };
}

void json_moment(struct json *json, const char *key, const struct view *view,
		 const struct moment *moment)
{
	const enum clock_kind clock = shown_clock(view);
	AUTO_BUF struct buf time = { 0 };

	json_object(json, key);
	json_count(json, "jiffies", moment_in_run(view->account, *moment).jiffies);
	json_value(json, "seconds",
		   seconds_of(view, moment_in_run(view->account, *moment).elapsed));
	put_full_time(&time, clock, moment);
	json_string(json, "time", clock ? buf_str(&time) : NULL);
	json_count_if(json, "wall_ns", clock, moment->clocks[CLOCK_KIND_WALL]);
	json_count_if(json, "monotonic_ns", clock, moment->clocks[CLOCK_KIND_MONOTONIC]);
	json_count_if(json, "boottime_ns", clock, moment->clocks[CLOCK_KIND_BOOTTIME]);
	json_end(json);
}

void json_duration(struct json *json, const char *key, const struct view *view,
		   struct moment duration)
{
	json_object(json, key);
	json_count_if(json, "jiffies",
		      view->account->timed ||
			      !(view->account->since_boot || view->account->lacks_timestamps),
		      duration.jiffies);
	json_value(json, "seconds", seconds_of(view, duration.elapsed));
	json_end(json);
}

static void put_datum(struct json *json, const char *key, const struct view *view,
		      const struct datum *datum)
{
	switch (datum->kind) {
	case DATUM_NULL:
	case DATUM_NUMBER:
		json_count_if(json, key, datum->kind == DATUM_NUMBER, datum->number);
		break;
	case DATUM_REAL:
		json_value(json, key, value_real(datum->real));
		break;
	case DATUM_TEXT:
		json_string(json, key, datum->text.at);
		break;
	case DATUM_FLAG:
		json_bool(json, key, datum->number);
		break;
	case DATUM_CPUS:
		json_cpus(json, key, &datum->cpus);
		break;
	case DATUM_MOMENT:
		json_moment(json, key, view, &datum->moment);
		break;
	case DATUM_DURATION:
		json_duration(json, key, view, datum->moment);
		break;
	}
}

/* Leaves the row's object open. */
static void begin_row(struct json *json, const struct row *row, struct datum *datum)
{
	json_object(json, NULL);
	identity_for_each(column, row->kind) {
		if (!column->key)
			continue;
		identity_get(column, row, datum);
		put_datum(json, column->key, row->view, datum);
	}
	if (row->view->query->hierarchy_only || !row->kind->owner)
		return;
	json_values(json, row->view, &row->scope, row->kind->owner);
	if (row->kind->has_cpu_total) {
		json_object(json, "cpu_total");
		json_values(json, row->view, &row->scope, OF_CPU);
		json_end(json);
	}
}

void json_table(struct json *json, struct table *table)
{
	AUTO_DATUM struct datum datum = { 0 };
	AUTO_TABLE struct table parts = { 0 };

	json_array(json, table->kind->key);
	for (size_t i = 0; i < table_len(table); i++) {
		const struct row *row = table_row(table, i);

		if (row->kind != table->kind->rows)
			continue;
		begin_row(json, row, &datum);
		if (row->kind->parts_key) {
			table_build_parts(&parts, row);
			json_array(json, row->kind->parts_key);
			vec_for_each(part, &parts.rows) {
				begin_row(json, part, &datum);
				json_end(json);
			}
			json_end(json);
		}
		json_end(json);
	}
	json_end(json);
}
