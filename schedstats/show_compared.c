#include "schedstats/show_compared.h"

#include <unistd.h>

#include "report/compare/bench.h"
#include "report/compare/compare.h"
#include "report/compare/thresholds.h"
#include "report/compare/variants.h"
#include "report/format/formats.h"
#include "report/tables/table.h"
#include "schedstats/load.h"
#include "schedstats/output.h"

static int check_query(const struct query *query, struct error *err)
{
	if ((query->fields || query->sort) && query->detail == DETAIL_EVERYTHING)
		return error_set(err, "--json has every field, unsorted, so it takes no --fields "
				      "or --sort; --csv does");
	if (!query->by || query->by == &level_table)
		return 0;
	return error_set(err, "runs are compared for the machine and by level; 'schedstats browse "
			      "A B' compares each domain and CPU");
}

static int finish_output(struct output *output, const struct options *options,
			 const struct notes *notes, const struct failures *failures)
{
	const int status = output_close(output, failures->len ? EXIT_THRESHOLD : EXIT_OK);

	vec_for_each(note, notes)
		if (options->format->lacks_notes || streq(note->code, "threshold-untested"))
			complain("note: %s", note->message);
	vec_for_each(failure, failures)
		complain("%s", *failure);
	return status;
}

static void swap_texts(char **one, char **other)
{
	char *const text = *one;

	*one = *other;
	*other = text;
}

static int make_comparison(const struct options *options, struct comparison *comparison,
			   struct error *err)
{
	const bool is_one_input = comparison->sides.len == 1;
	AUTO_NAMES struct names labels = { 0 };

	if (!options->versus.len && sides_split(&comparison->sides, err) < 0)
		return -1;
	if (comparison->sides.len == 1)
		return error_set(
			err,
			"diff needs two inputs or more, or one that 'bench' made, or one "
			"whose runs differ in kernel, command or setting; %s is none of these",
			comparison->sides.at[0].label);
	if (is_one_input &&
	    given_labels(options, comparison->sides.len, "column", &labels, err) < 0)
		return -1;
	for (size_t i = 0; i < labels.len; i++)
		swap_texts(&comparison->sides.at[i].label, &labels.at[i]);
	vec_for_each(threshold, &options->fail_on)
		comparison_add_thresholds(comparison, *threshold, err);
	return comparison_make(comparison, err);
}

static int make_table(const struct options *options, struct bench_table *table, struct error *err)
{
	AUTO_NAMES struct names labels = { 0 };

	if (bench_table_lay_out(table, err) < 0 ||
	    (table->inputs.len == 1 &&
	     given_labels(options, table->layout.columns.len, "column", &labels, err) < 0))
		return -1;
	for (size_t i = 0; i < labels.len; i++)
		swap_texts(&table->layout.columns.at[i].text, &labels.at[i]);
	return bench_table_make(table, err);
}

static int show_comparison(const struct options *options, struct compared_sides inputs)
{
	struct comparison comparison = { &options->query, inputs };
	struct output output;
	struct error err;
	int status;

	if (make_comparison(options, &comparison, &err) < 0) {
		status = fail(EXIT_USAGE, &err);
	} else {
		output_open(&output, options, STDOUT_FILENO);
		format_diff(options->format, &output.printer, &comparison);
		status = finish_output(&output, options, &comparison.notes, &comparison.failures);
	}
	comparison_free(&comparison);
	return status;
}

static int show_table(const struct options *options, struct compared_sides inputs)
{
	const struct query *query = &options->query;
	struct bench_table table = { query, &options->fail_on, inputs, .pools = options->versus.len,
				     .shows_counters = query->all || query->by ||
						       options->format->with_details ||
						       options->format->for_programs };
	struct output output;
	struct error err;
	int status;

	if (make_table(options, &table, &err) < 0) {
		status = fail(EXIT_USAGE, &err);
	} else {
		output_open(&output, options, STDOUT_FILENO);
		format_bench(options->format, &output.printer, &table);
		status = finish_output(&output, options, &table.notes, &table.failures);
	}
	bench_table_free(&table);
	return status;
}

int show_compared(const struct options *options, struct compared_sides *inputs,
		  struct error *misuse)
{
	const struct compared_sides taken = *inputs;

	if (misuse->text[0] || check_query(&options->query, misuse) < 0)
		return fail(EXIT_USAGE, misuse);
	*inputs = (struct compared_sides){ 0 };
	return (inputs_suit_bench_table(&taken) ? show_table : show_comparison)(options, taken);
}
