#include <unistd.h>

#include "report/compare/compare.h"
#include "report/compare/thresholds.h"
#include "report/tables/rows/levels.h"
#include "schedstats/commands.h"
#include "schedstats/show_report.h"

struct diff {
	const struct options *options;
	struct comparison comparison;
	struct collector *sides;
	bool misused; /* the query does not fit some run */
	struct error misuse;
};

/* Each run is reduced as soon as it ends, so a hundred of them cost no more memory than one. */
static void take_run(struct collector *collector, struct analysis *analysis)
{
	struct diff *diff = collector->context;
	struct compared_side *side = &diff->comparison.sides.at[collector - diff->sides];
	AUTO_VIEW struct view view = { 0 };

	if (analysis_view(analysis, collector->query, &view, &diff->misuse) == 0)
		analysis_summarise(&view, vec_add(&side->runs));
	else
		diff->misused = true;
	analysis_free(analysis);
}

/* A metric need only make sense on one side; on the others it is absent. */
static int check_metrics(const struct diff *diff, struct error *err)
{
	vec_for_each(metric, &diff->options->query.metrics) {
		AUTO_FREE char *name =
			substr_dup(substr_trim((struct substr){ *metric, strcspn(*metric, "=") }));
		bool defined = false;

		vec_for_each(side, &diff->comparison.sides) {
			const struct column *column = columns_get(&side->runs.at[0].columns, name);

			defined |= column && column->kind == COLUMN_USER;
		}
		if (!defined)
			return columns_define(&diff->comparison.sides.at[0].runs.at[0].columns,
					      *metric, err);
	}
	return 0;
}

static int show_comparison(struct diff *diff)
{
	const struct query *query = &diff->options->query;
	struct comparison *comparison = &diff->comparison;
	struct output output;
	struct error err;
	int status;

	if (diff->misused)
		return fail(EXIT_USAGE, &diff->misuse);
	if (query->by && query->by != &level_table) {
		complain("runs are compared for the machine and by level; 'schedstats browse A B' "
			 "compares each domain and CPU");
		return EXIT_USAGE;
	}
	if (check_metrics(diff, &err) < 0 || comparison_make(comparison, &err) < 0)
		return fail(EXIT_USAGE, &err);

	output_open(&output, diff->options, STDOUT_FILENO);
	diff->options->format->print_diff(&output.printer, comparison);
	status = output_close(&output, comparison->failures.len ? EXIT_THRESHOLD : EXIT_OK);
	vec_for_each(note, &comparison->notes)
		if (diff->options->format->lacks_notes || streq(note->code, "threshold-untested"))
			complain("note: %s", note->message);
	vec_for_each(failure, &comparison->failures)
		complain("%s", *failure);
	return status;
}

static int compare(struct diff *diff, struct loader *loader, char *const *paths, size_t count)
{
	const struct options *options = diff->options;
	AUTO_COLLECTOR struct collector joined = collector_for(options);
	struct query of_runs = options->query;
	struct error err;
	int status;

	vec_for_each(threshold, &options->fail_on)
		if (comparison_add_thresholds(&diff->comparison, *threshold, &err) < 0)
			return fail(EXIT_USAGE, &err);
	/* In a comparison these choose rows, and may name what only one side has. */
	of_runs.fields = of_runs.sort = NULL;
	of_runs.by = NULL;
	for (size_t i = 0; i < count; i++) {
		diff->sides[i] = collector_for(options);
		diff->sides[i].query = &of_runs;
		diff->sides[i].skip_unknown_metrics = true;
		diff->sides[i].on_run = take_run;
		diff->sides[i].context = diff;
	}
	joined.find_bursts = true;
	status = load_sides(loader, paths, count, diff->sides, &joined);
	for (size_t i = 0; i < count; i++)
		collector_free(&diff->sides[i]);
	if (status != EXIT_OK)
		return status;
	if (!joined.kept)
		return show_comparison(diff);
	if (options->fail_on.len) {
		complain("--fail-on compares runs, and these snapshots make only one");
		return EXIT_USAGE;
	}
	return show_report(options, &joined, STDOUT_FILENO);
}

int cmd_diff(const struct options *options)
{
	static char *const defaults[] = { DEFAULT_FILE ".old", DEFAULT_FILE };
	char *const *paths = options->nr_args ? options->args : defaults;
	const size_t count = options->nr_args ? options->nr_args : ARRAY_SIZE(defaults);
	AUTO_LOADER struct loader loader = { options };
	AUTO_FREE struct collector *sides = xcalloc(count, sizeof(*sides));
	AUTO_NAMES struct names labels = { 0 };
	struct diff diff = { options, { &options->query }, sides };
	int status;

	if (count < 2) {
		complain("diff needs two inputs or more, or none for %s and %s", defaults[0],
			 defaults[1]);
		return EXIT_USAGE;
	}
	status = side_labels(options, paths, count, &labels);
	vec_for_each(label, &labels)
		vec_add(&diff.comparison.sides)->label = *label;
	if (status == EXIT_OK)
		status = compare(&diff, &loader, paths, count);
	comparison_free(&diff.comparison);
	return status;
}
