#include "lib/fd.h"
#include "report/compare/compare.h"
#include "report/compare/variants.h"
#include "schedstats/commands.h"
#include "schedstats/load.h"
#include "schedstats/output.h"
#include "schedstats/run_browser.h"

/* Of one input: ten runs of 8,192 CPUs. */
#define MAX_BROWSED_CELLS 24000000

/* The runs of two inputs. */
struct sides {
	struct collector collectors[NR_SIDES];
	struct analyses runs[NR_SIDES];
	struct query
		query; /* without --fields and --sort, which would choose the comparison's rows */
	struct comparison comparison;
};

/* The inputs, analysed for one workload. It points into itself. */
struct analysed {
	struct options options;
	struct loader loader;
	struct collector one;
	struct sides sides;
	struct names labels;
};

struct browse {
	struct tui_setup setup;
	const struct options *options;
	struct names labels;
	struct kept_input kept[NR_SIDES];
	struct analysed *shown;
};

static struct collector browsable(const struct options *options)
{
	struct collector collector = collector_for(options);

	collector.timeline = TIMELINE_COARSEN;
	collector.checks_steps = collector.logs_each_thread = true;
	return collector;
}

static int keep_run(struct collector *collector, struct analysis *analysis, struct error *err)
{
	struct analyses *runs = collector->context;
	size_t cells = 0;

	/* Only the last good run is browsed over time. */
	if (run_succeeded(&analysis->account))
		vec_for_each(earlier, runs)
			timeline_free(&(*earlier)->timeline);
	*vec_add(runs) = analysis;
	vec_for_each(run, runs)
		cells += (*run)->account.ledger.cells.len;
	if (cells <= MAX_BROWSED_CELLS)
		return 0;
	return error_set(
		err,
		"%s: its runs pass the browser's limit of %d counters in all; --run N picks "
		"one, and 'diff' compares them all",
		analysis->info.label, MAX_BROWSED_CELLS);
}

static void add_to_label(char **label, struct buf *more)
{
	char *longer;

	if (!more->len)
		return;
	longer = xasprintf("%s (%s)", *label, buf_str(more));
	free(*label);
	*label = longer;
}

/* As the comparison does. */
static void leave_out_failed_runs(struct analyses *runs)
{
	size_t good = 0;

	vec_for_each(run, runs)
		good += run_succeeded(&(*run)->account);
	for (size_t i = runs->len; good && i--;) {
		if (!run_succeeded(&runs->at[i]->account)) {
			analysis_free(runs->at[i]);
			vec_remove(runs, i);
		}
	}
}

/* The last good run; if there is one, of the same cell as `like`, which may be NULL. */
static const struct run_summary *choose_run(const struct run_summaries *runs,
					    const struct run_summary *like)
{
	const struct run_summary *best = NULL;
	int best_merit = 0;

	vec_for_each(run, runs) {
		const bool has_cells = like && like->info.cell.column && run->info.cell.column;
		const int merit =
			4 * run->succeeded +
			2 * (has_cells && streq(run->info.cell.row, like->info.cell.row)) +
			(has_cells && bench_cells_agree(&run->info.cell, &like->info.cell));

		if (merit >= best_merit) {
			best = run;
			best_merit = merit;
		}
	}
	return best;
}

/* Unlike runs have no median. The label gains what those that are kept are of. */
static void keep_alike_runs(struct run_summaries *summaries, struct analyses *runs,
			    const struct run_summary *like, char **label)
{
	AUTO_FREE bool *is_kept = xcalloc(runs->len, sizeof(*is_kept));
	AUTO_BUF struct buf kind = { 0 };
	const struct run_summary *chosen;

	runs_find_variants(summaries);
	chosen = choose_run(summaries, like);
	run_put_label(&kind, chosen);
	add_to_label(label, &kind);
	for (size_t i = 0; i < runs->len; i++)
		is_kept[i] = runs_are_alike(&summaries->at[i], chosen);
	for (size_t i = runs->len; i--;) {
		if (is_kept[i])
			continue;
		run_summary_free(&summaries->at[i]);
		vec_remove(summaries, i);
		analysis_free(runs->at[i]);
		vec_remove(runs, i);
	}
}

/* A query that does not fit a run is a usage error. */
static int compare_sides(struct sides *sides, const struct options *options, char **labels,
			 struct error *err)
{
	static const char *const letters[NR_SIDES] = { "A", "B" };
	struct compared_side *compared = vec_extend(&sides->comparison.sides, NR_SIDES);

	sides->query = options->query;
	sides->query.fields = sides->query.sort = NULL;
	sides->comparison.query = &sides->query;
	/* B comes first, since A's runs are chosen to match it. */
	for (size_t i = NR_SIDES; i--;) {
		struct compared_side *side = &compared[i];

		side->label = xstrdup(letters[i]);
		side->place = i;
		vec_for_each(run, &sides->runs[i]) {
			AUTO_VIEW struct view view = { 0 };

			if (analysis_view(*run, &options->query, &view, err) < 0)
				return EXIT_USAGE;
			analysis_summarise(&view, vec_add(&side->runs));
		}
		keep_alike_runs(&side->runs, &sides->runs[i],
				i == SIDE_A ? compared[SIDE_B].runs.at : NULL, &labels[i]);
		leave_out_failed_runs(&sides->runs[i]);
	}
	return comparison_make(&sides->comparison, err) < 0 ? EXIT_USAGE : EXIT_OK;
}

static int load_two(struct analysed *analysed, struct error *err)
{
	const struct options *options = &analysed->options;
	struct sides *sides = &analysed->sides;
	int status;

	for (size_t i = 0; i < NR_SIDES; i++) {
		sides->collectors[i] = i == SIDE_B ? browsable(options) : collector_for(options);
		sides->collectors[i].on_run = keep_run;
		sides->collectors[i].context = &sides->runs[i];
	}
	status = load_sides(&analysed->loader, options->args, NR_SIDES, sides->collectors,
			    &analysed->one);
	if (status != EXIT_OK || analysed->one.kept)
		return status;
	return compare_sides(sides, options, analysed->labels.at, err);
}

static void sides_free(struct sides *sides)
{
	comparison_free(&sides->comparison);
	for (size_t i = 0; i < NR_SIDES; i++) {
		collector_free(&sides->collectors[i]);
		vec_for_each(run, &sides->runs[i])
			analysis_free(*run);
		vec_free(&sides->runs[i]);
	}
}

static void analysed_free(struct analysed *analysed)
{
	if (!analysed)
		return;
	sides_free(&analysed->sides);
	collector_free(&analysed->one);
	loader_free(&analysed->loader);
	names_free(&analysed->labels);
	free((char *)analysed->options.query.threads.cgroup);
	free(analysed);
}

static int load(struct analysed *analysed, struct error *err)
{
	const int status = analysed->options.nr_args == NR_SIDES
				   ? load_two(analysed, err)
				   : load_inputs(&analysed->loader, &analysed->one);
	AUTO_VIEW struct view view = { 0 };
	AUTO_BUF struct buf cell = { 0 };

	if (status != EXIT_OK || !analysed->one.kept)
		return status;
	bench_cell_put_label(&cell, &analysed->one.kept->info.cell);
	add_to_label(vec_last(&analysed->labels), &cell);
	return analysis_view(analysed->one.kept, &analysed->options.query, &view, err) < 0
		       ? EXIT_USAGE
		       : EXIT_OK;
}

static const struct analysis *last_run(const struct analysed *analysed)
{
	return analysed->one.kept ? analysed->one.kept : *vec_last(&analysed->sides.runs[SIDE_B]);
}

static uint64_t start_of(const struct analysed *analysed)
{
	return moment_of(&last_run(analysed)->account.start).clocks[CLOCK_KIND_MONOTONIC];
}

static void show(struct browse *browse, struct analysed *analysed)
{
	struct tui_setup *setup = &browse->setup;
	const struct sides *sides = &analysed->sides;

	analysed_free(browse->shown);
	browse->shown = analysed;
	setup->query = &analysed->options.query;
	setup->label = *vec_last(&analysed->labels);
	setup->base_label = analysed->labels.at[0];
	setup->analysis = last_run(analysed);
	if (analysed->one.kept)
		return;
	setup->base = *vec_last(&sides->runs[SIDE_A]);
	setup->runs = sides->runs;
	setup->comparison = &sides->comparison;
}

/* Gives an exit status. After a failure, what was shown still is. */
static int analyse(struct browse *browse, const struct thread_query *workload, struct error *err)
{
	struct analysed *analysed = xcalloc(1, sizeof(*analysed));
	int status;

	analysed->options = options_for_workload(browse->options, workload);
	analysed->loader = (struct loader){ &analysed->options, .kept = browse->kept,
					    .reads_kept = browse->shown, .failure = err };
	analysed->one = browsable(&analysed->options);
	vec_for_each(label, &browse->labels)
		*vec_add(&analysed->labels) = xstrdup(*label);
	status = load(analysed, err);
	if (status == EXIT_OK && browse->shown && start_of(analysed) != start_of(browse->shown)) {
		error_format(err, "%s has been trimmed or replaced since it was opened",
			     browse->setup.label);
		status = EXIT_FAILED;
	}
	if (status == EXIT_OK)
		show(browse, analysed);
	else
		analysed_free(analysed);
	return status;
}

static int set_workload(struct tui_setup *setup, const struct thread_query *workload,
			struct error *err)
{
	return analyse((struct browse *)setup, workload, err) == EXIT_OK ? 0 : -1;
}

static int open_and_run(struct browse *browse)
{
	struct error err;
	const int status = tui_check_terminal(&err) < 0
				   ? EXIT_FAILED
				   : analyse(browse, &browse->options->query.threads, &err);

	return status == EXIT_OK ? run_browser(browse->options, &browse->setup, NULL)
				 : fail(status, &err);
}

int cmd_browse(const struct options *options)
{
	struct browse browse = { { .set_workload = set_workload },
				 options,
				 .kept = { { -1 }, { -1 } } };
	int status;

	if (options->nr_args > NR_SIDES) {
		complain("browse takes one run, or two to compare; join snapshots with cat");
		return EXIT_USAGE;
	}
	status = side_labels(options, options->args, options->nr_args, &browse.labels);
	if (!browse.labels.len)
		*vec_add(&browse.labels) = xstrdup(DEFAULT_FILE);
	if (status == EXIT_OK)
		status = open_and_run(&browse);
	analysed_free(browse.shown);
	array_for_each(kept, browse.kept)
		fd_close(&kept->fd);
	names_free(&browse.labels);
	return status;
}
