#include "schedstats/show_diff.h"

#include <unistd.h>

#include "report/compare/thresholds.h"
#include "schedstats/ignored_options.h"
#include "schedstats/output.h"
#include "schedstats/show_compared.h"
#include "schedstats/show_report.h"

/* Takes runs from a collector. */
struct gatherer {
	struct query query;
	struct run_summaries *runs;
	struct error *misuse; /* its text is set if the query does not fit some run */
};

/* Each run is reduced as soon as it ends, to a summary whose size does not depend on the CPUs. */
static int take_run(struct collector *collector, struct analysis *analysis, struct error *err)
{
	const struct gatherer *gatherer = collector->context;
	AUTO_VIEW struct view view = { 0 };

	(void)err;
	if (analysis_view(analysis, collector->query, &view, gatherer->misuse) == 0)
		analysis_summarise(&view, vec_add(gatherer->runs));
	analysis_free(analysis);
	return 0;
}

static struct collector gather(struct gatherer *gatherer, const struct options *options,
			       struct run_summaries *runs, struct error *misuse)
{
	struct collector collector = collector_for(options);

	*gatherer = (struct gatherer){ options->query, runs, misuse };
	/* In a comparison these choose rows, and may name what only one side has. */
	gatherer->query.fields = gatherer->query.sort = NULL;
	gatherer->query.by = NULL;
	/* In `bench`, this says what to record. */
	gatherer->query.threads.cgroup = NULL;
	collector.query = &gatherer->query;
	collector.timeline = TIMELINE_NONE;
	collector.skip_unknown_metrics = true;
	collector.on_run = take_run;
	collector.context = gatherer;
	return collector;
}

int check_diff_options(const struct options *options, struct error *err)
{
	struct comparison trial = { 0 };
	int status = 0;

	vec_for_each(threshold, &options->fail_on)
		status = status < 0 ? status : comparison_add_thresholds(&trial, *threshold, err);
	comparison_free(&trial);
	for (size_t i = 0; i < options->versus.len; i++)
		if (options->versus.at[i] == (i ? options->versus.at[i - 1] : 0) ||
		    options->versus.at[i] == options->nr_args)
			return error_set(err, "--vs needs inputs on both of its sides");
	return status;
}

/* Without --vs, each input is a side, and single snapshots go to `joined`. */
static int load_each(struct loader *loader, char *const *paths, struct compared_sides *inputs,
		     struct collector *joined, struct error *misuse)
{
	const size_t count = inputs->len;
	AUTO_FREE struct gatherer *gatherers = xcalloc(count, sizeof(*gatherers));
	AUTO_FREE struct collector *sides = xcalloc(count, sizeof(*sides));
	int status;

	for (size_t i = 0; i < count; i++)
		sides[i] = gather(&gatherers[i], loader->options, &inputs->at[i].runs, misuse);
	status = load_sides(loader, paths, count, sides, joined);
	for (size_t i = 0; i < count; i++)
		collector_free(&sides[i]);
	return status;
}

/* Each input has its own runs. But single snapshots join into one. */
static int load_pool(struct loader *loader, char *const *paths, size_t count,
		     struct compared_side *side, struct error *misuse)
{
	AUTO_FREE struct collector *inputs = xcalloc(count, sizeof(*inputs));
	struct gatherer gatherer;
	AUTO_COLLECTOR struct collector joined =
		gather(&gatherer, loader->options, &side->runs, misuse);
	int status;

	for (size_t i = 0; i < count; i++)
		inputs[i] = joined;
	status = load_sides(loader, paths, count, inputs, &joined);
	for (size_t i = 0; i < count; i++)
		collector_free(&inputs[i]);
	return status;
}

static size_t first_input(const struct options *options, size_t side, size_t count)
{
	if (!options->versus.len || !side)
		return side;
	return side > options->versus.len ? count : options->versus.at[side - 1];
}

int show_diff(const struct options *options, char *const *paths, size_t count)
{
	const size_t nr_sides = options->versus.len ? options->versus.len + 1 : count;
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector joined = collector_for(options);
	AUTO_NAMES struct names inputs = { 0 }, labels = { 0 };
	struct compared_sides sides = { 0 };
	struct error misuse = { 0 };
	int status;

	for (size_t side = 0; side < nr_sides; side++) {
		const size_t first = first_input(options, side, count),
			     more = first_input(options, side + 1, count) - first - 1;

		*vec_add(&inputs) =
			more ? xasprintf("%s +%zu", paths[first], more) : xstrdup(paths[first]);
	}
	status = side_labels(options, inputs.at, nr_sides, &labels);
	vec_for_each(label, &labels)
		*vec_add(&sides) =
			(struct compared_side){ xstrdup(*label), (size_t)(label - labels.at) };
	joined.checks_steps = true;
	if (status == EXIT_OK && !options->versus.len)
		status = load_each(&loader, paths, &sides, &joined, &misuse);
	for (size_t side = 0; status == EXIT_OK && options->versus.len && side < nr_sides; side++)
		status = load_pool(&loader, paths + first_input(options, side, count),
				   first_input(options, side + 1, count) -
					   first_input(options, side, count),
				   &sides.at[side], &misuse);

	if (status == EXIT_OK && joined.kept && options->fail_on.len) {
		complain("--fail-on compares runs, and these snapshots make only one");
		status = EXIT_USAGE;
	} else if (status == EXIT_OK && joined.kept) {
		status = refuse_ignored_options(options, &misuse) < 0
				 ? fail(EXIT_USAGE, &misuse)
				 : show_report(options, &joined, STDOUT_FILENO);
	} else if (status == EXIT_OK) {
		status = show_compared(options, &sides, &misuse);
	}
	compared_sides_free(&sides);
	return status;
}

int show_diff_within(const struct options *options, int fd, const char *name)
{
	AUTO_LOADER struct loader loader = { options };
	struct compared_sides inputs = { 0 };
	struct compared_side *input = vec_add(&inputs);
	struct error misuse = { 0 };
	struct gatherer gatherer;
	AUTO_COLLECTOR struct collector collector =
		gather(&gatherer, options, &input->runs, &misuse);
	int status =
		fd < 0 ? load_inputs(&loader, &collector) : load_fd(&loader, fd, name, &collector);

	input->label = xstrdup(name);
	if (status == EXIT_OK)
		status = show_compared(options, &inputs, &misuse);
	compared_sides_free(&inputs);
	return status;
}
