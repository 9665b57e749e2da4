#include "report/format/json/diff.h"

#include "report/format/diff_summary.h"
#include "report/format/json/writer.h"

static void put_sides(struct json *json, const struct comparison *comparison)
{
	json_array(json, "sides");
	vec_for_each(side, &comparison->sides) {
		const size_t index = (size_t)(side - comparison->sides.at);
		const struct run_summary *run = &side->runs.at[0];

		json_object(json, NULL);
		json_string(json, "label", side->label);
		json_count(json, "runs", side->runs.len);
		json_count(json, "runs_left_out", side->left_out);
		json_count_if(json, "schedstat_version", run->version, run->version);
		json_string(json, "kernel", run->info.kernel);
		json_count(json, "online_cpus", run->cpus);
		json_object(json, "elapsed");
		json_value(json, "jiffies",
			   comparison_row(comparison, TOTAL_SECTION, "jiffies")
				   ->results[index]
				   .median);
		json_value(json, "seconds",
			   comparison_row(comparison, TOTAL_SECTION, "seconds")
				   ->results[index]
				   .median);
		json_end(json);
		json_end(json);
	}
	json_end(json);
}

static void put_settings(struct json *json, const struct comparison *comparison)
{
	json_array(json, "settings");
	vec_for_each(setting, &comparison->settings) {
		json_object(json, NULL);
		json_string(json, "name", setting->name);
		json_array(json, "values");
		for (size_t i = 0; i < comparison->sides.len; i++)
			json_string(json, NULL, setting->values[i]);
		json_end(json);
		json_end(json);
	}
	json_end(json);
}

static void put_interval(struct json *json, const struct change_interval *interval)
{
	if (interval->low.kind == VALUE_ABSENT) {
		json_value(json, NULL, interval->low);
		return;
	}
	json_array(json, NULL);
	json_value(json, NULL, interval->low);
	json_value(json, NULL, interval->high);
	json_end(json);
}

static void put_row(struct json *json, const struct comparison *comparison,
		    const struct compared_row *row)
{
	static const struct {
		const char *key;
		size_t offset;
	} by_side[] = {
		{ "values", offsetof(struct side_result, median) },
		{ "spreads", offsetof(struct side_result, spread) },
		{ "changes_pct", offsetof(struct side_result, change.pct) },
		{ "p", offsetof(struct side_result, p) },
	};
	const size_t sides = comparison->sides.len;

	json_object(json, NULL);
	json_string(json, "scope", comparison->sections.at[row->section].name);
	json_string(json, "name", row->field.key);
	json_string(json, "unit", row->field.unit_name);
	json_string(json, "per", row->field.per);
	json_bool(json, "complete", compared_row_complete(comparison, row));
	array_for_each(list, by_side) {
		json_array(json, list->key);
		for (size_t i = 0; i < sides; i++)
			json_value(json, NULL,
				   *(const struct value *)((const char *)&row->results[i] +
							   list->offset));
		json_end(json);
	}
	json_array(json, "intervals_pct");
	for (size_t i = 0; i < sides; i++)
		put_interval(json, &row->results[i].interval);
	json_end(json);
	json_array(json, "verdicts");
	for (size_t i = 0; i < sides; i++)
		json_string(json, NULL, verdict_names[row->results[i].verdict]);
	json_end(json);
	json_array(json, "samples");
	for (size_t i = 0; i < sides; i++) {
		json_array(json, NULL);
		for (size_t run = 0; run < comparison->sides.at[i].runs.len; run++)
			json_value(json, NULL, value_real(row->results[i].by_run[run]));
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

static void put_failures(struct json *json, const struct failures *failures)
{
	json_array(json, "failures");
	vec_for_each(failure, failures)
		json_string(json, NULL, *failure);
	json_end(json);
}

static void put_comparison(struct json *json, const struct comparison *comparison)
{
	AUTO_BUF struct buf summary = { 0 };

	put_sides(json, comparison);
	json_notes(json, &comparison->notes);
	put_settings(json, comparison);
	put_failures(json, &comparison->failures);
	if (comparison->sides.len > 1)
		put_diff_summary(&summary, comparison);
	json_string(json, "summary", summary.len ? buf_str(&summary) : NULL);
	json_array(json, "rows");
	vec_for_each(row, &comparison->rows)
		put_row(json, comparison, row);
	json_end(json);
}

void print_diff_json(struct printer *printer, const struct comparison *comparison)
{
	struct json json;

	json_begin(&json, printer, "diff");
	put_comparison(&json, comparison);
	json_end(&json);
}

void print_bench_json(struct printer *printer, const struct bench_table *table)
{
	struct json json;

	json_begin(&json, printer, "bench");
	json_array(&json, "columns");
	vec_for_each(column, &table->layout.columns)
		json_string(&json, NULL, column->text);
	json_end(&json);
	json_notes(&json, &table->notes);
	put_failures(&json, &table->failures);
	json_array(&json, "diffs");
	vec_for_each(row, &table->rows) {
		json_object(&json, NULL);
		json_string(&json, "label", row->label->text);
		json_string(&json, "command", bench_row_command(table, row));
		put_comparison(&json, &row->comparison);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}
