#include <inttypes.h>
#include <unistd.h>

#include "lib/shell.h"
#include "report/compare/verdicts.h"
#include "report/format/formats.h"
#include "schedstats/bench_settings.h"
#include "schedstats/commands.h"
#include "schedstats/progress.h"
#include "schedstats/record_job.h"
#include "schedstats/show_diff.h"

#define USUAL_WARMUPS 1
/* So that they are within the limit for a comparison. */
#define MOST_RUNS 2000
#define COMMAND_WIDTH 1000

struct bench {
	const struct options *options;
	struct record_job job;
	struct bench_plan plan;
	struct bench_settings settings;
	struct run_counts counts;
	struct buf command; /* as typed */
	uint64_t failed;
};

static int run_setup(struct bench *bench, struct combination combination, struct error *err)
{
	AUTO_FREE char *script =
		bench_plan_fill(&bench->plan, combination, bench->options->setup, true);
	struct recorder *recorder = &bench->job.recorder;

	recorder->command = (char *[]){ "sh", "-c", script, NULL };
	if (recorder_set_up(recorder, err) == 0 && recorder->outcome.status &&
	    !recorder->interrupted)
		error_format(err, "--setup '%s' ended with status %d", script,
			     recorder->outcome.status);
	recorder->command = NULL;
	return !recorder->outcome.has_status || (recorder->outcome.status && !recorder->interrupted)
		       ? -1
		       : 0;
}

static int run_command(struct bench *bench, struct combination combination, bool is_warmup)
{
	struct recorder *recorder = &bench->job.recorder;
	AUTO_NAMES struct names words = { 0 };
	int status;

	for (size_t i = 0; i < bench->options->nr_args; i++)
		*vec_add(&words) =
			bench_plan_fill(&bench->plan, combination, bench->options->args[i], false);
	*vec_add(&words) = NULL;
	recorder->command = words.at;
	status = record_job_run(&bench->job, is_warmup);
	recorder->command = NULL;
	return status == EXIT_OK ? EXIT_OK : EXIT_FAILED;
}

/* The settings come last, because hotplug in --setup resets some of them. */
static int prepare_run(struct bench *bench, struct combination combination, struct error *err)
{
	if (bench->options->setup && run_setup(bench, combination, err) < 0)
		return -1;
	if (bench->job.recorder.interrupted)
		return 0;
	return bench_settings_write(&bench->settings, combination.column, err);
}

static void say_why_it_failed(const struct bench *bench, const char *label, bool is_warmup)
{
	const struct recorder *recorder = &bench->job.recorder;
	AUTO_BUF struct buf why = { 0 };

	if (recorder->outcome.status)
		buf_printf(&why, "status %d", recorder->outcome.status);
	else if (recorder->lacks_score)
		buf_puts(&why, "no score");
	else
		buf_puts(&why, bench->settings.lost.text);
	complain("a %s%s%s failed (%s)%s", is_warmup ? "warm-up" : "run", *label ? " with " : "",
		 label, buf_str(&why), is_warmup ? ", so nothing was recorded" : "");
}

/* A run that fails is kept, and the rest go on. A warm-up that fails more likely shows a mistake.
 */
static int run_combination(struct bench *bench, struct combination combination)
{
	AUTO_FREE char *row = axis_label(&bench->plan.rows, combination.row),
		       *column = axis_label(&bench->plan.columns, combination.column),
		       *setup = xstrdup(bench->options->setup ? bench->options->setup : "");
	const bool is_warmup = bench->counts.done < bench->counts.warmups;
	struct recorder *recorder = &bench->job.recorder;
	AUTO_BUF struct buf label = { 0 };
	struct error err;

	recorder->cell = (struct bench_cell){ row,
					      column,
					      combination.row,
					      combination.column,
					      buf_str(&bench->command),
					      setup,
					      bench->counts.start_ns,
					      bench->plan.has_plain_values };
	bench_cell_put_label(&label, &recorder->cell);
	if (progress_is_wanted(bench->options))
		progress_show_bar(&bench->counts, buf_str(&label));
	if (prepare_run(bench, combination, &err) < 0) {
		progress_clear();
		return fail(EXIT_FAILED, &err);
	}
	if (!recorder->interrupted && run_command(bench, combination, is_warmup) != EXIT_OK)
		return EXIT_FAILED;
	if (is_warmup)
		bench_settings_check(&bench->settings, NULL);
	if (!recorder->interrupted && !recorder->outcome.status && !recorder->lacks_score &&
	    !bench->settings.lost.text[0])
		return EXIT_OK;
	progress_clear();
	if (recorder->interrupted) {
		complain("interrupted%s", bench->job.has_recorded
						  ? "; the finished runs are kept, and -a adds more"
						  : "");
		return STATUS_SIGNALLED + recorder->interrupted;
	}
	say_why_it_failed(bench, buf_str(&label), is_warmup);
	bench->failed++;
	return is_warmup ? EXIT_FAILED : EXIT_OK;
}

static uint64_t count_runs(const struct bench *bench)
{
	const uint64_t rows = bench->plan.rows.len, cells = rows * bench->plan.columns.len;

	return cells *
	       (bench->options->repeat ? bench->options->repeat : runs_advised(cells - rows));
}

/* Each round runs every combination once, in an order of its own, so that drift hits them all
 * alike. */
static int run_rounds(struct bench *bench)
{
	const struct options *options = bench->options;
	const uint32_t columns = bench->plan.columns.len, count = bench->plan.rows.len * columns;
	const uint64_t now = monotonic_ns();
	unsigned short seed[3] = { (unsigned short)now, (unsigned short)(now >> 16),
				   (unsigned short)getpid() };
	AUTO_FREE uint32_t *order = xcalloc(count, sizeof(*order));
	struct run_counts *counts = &bench->counts;
	int status = EXIT_OK;

	*counts = (struct run_counts){ count * (options->warmup == UNSET ? USUAL_WARMUPS
									 : options->warmup),
				       count_runs(bench), 0, now };
	for (; status == EXIT_OK && counts->done < counts->warmups + counts->runs; counts->done++) {
		const uint32_t place = (uint32_t)(counts->done % count);

		for (uint32_t i = 0; !place && i < count; i++) {
			const uint32_t other = (uint32_t)(erand48(seed) * (i + 1));

			order[i] = order[other];
			order[other] = i;
		}
		status = run_combination(bench, (struct combination){ order[place] / columns,
								      order[place] % columns });
	}
	return status == EXIT_OK && bench->failed ? EXIT_FAILED : status;
}

static int run(struct bench *bench)
{
	struct error err;
	int status;

	if (record_job_open(&bench->job, bench->options, &err) < 0)
		return fail(bench->job.machine.bad_request ? EXIT_USAGE : EXIT_FAILED, &err);
	bench->settings.tunables.root = &bench->job.machine.sampling.root;
	if (bench_plan_make(&bench->plan, bench->options, &bench->settings.tunables, &err) < 0 ||
	    check_diff_options(bench->options, &err) < 0)
		return fail(EXIT_USAGE, &err);
	if (count_runs(bench) > MOST_RUNS) {
		complain("that makes %" PRIu64 " runs, and a table has at most %d: give a lower -r",
			 count_runs(bench), MOST_RUNS);
		return EXIT_USAGE;
	}
	if (record_job_start(&bench->job, &err) < 0)
		return fail(EXIT_FAILED, &err);
	bench->job.recorder.check_run = bench_settings_check;
	bench->job.recorder.context = &bench->settings;
	status = bench_settings_try(&bench->settings, bench->options);
	return status == EXIT_OK ? run_rounds(bench) : status;
}

/* The name of one that was given, or NULL. */
static const char *table_option(const struct options *options)
{
	const struct query *query = &options->query;
	const struct {
		const char *name;
		bool is_given;
	} uses[] = {
		{ "fail-on", options->fail_on.len },
		{ "all", query->all },
		{ "fields", query->fields },
		{ "metric", query->metrics.len },
		{ "per", query->per },
		{ "layout", options->layout },
		{ options->format->name, options->format != formats[0] },
	};

	array_for_each(use, uses)
		if (use->is_given)
			return use->name;
	return NULL;
}

int cmd_bench(const struct options *options)
{
	struct bench bench = { options, .settings.columns = &bench.plan.columns };
	struct error err;
	int status, fd;

	if (!options->nr_args) {
		complain("bench needs a command, after --");
		return EXIT_USAGE;
	}
	if (options->quiet && table_option(options)) {
		complain("--%s is for the table, which -q leaves out", table_option(options));
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < options->nr_args; i++) {
		buf_fill(&bench.command, ' ', i > 0);
		(strpbrk(options->args[i], " \t\n") ? shell_put_word : buf_puts)(&bench.command,
										 options->args[i]);
	}
	text_shorten(&bench.command, 0, COMMAND_WIDTH);
	status = run(&bench);
	progress_clear();
	if (tunables_release(&bench.settings.tunables, &err) < 0) {
		complain("a setting is not put back, so the next recorder will try again: %s",
			 err.text);
		status = EXIT_FAILED;
	}
	if (!record_job_stop(&bench.job))
		status = EXIT_FAILED;
	fd = record_job_rewind(&bench.job);
	if (fd >= 0) {
		const int shown = show_diff_within(options, fd, bench.job.file.name);

		status = status == EXIT_OK || (status == EXIT_FAILED && shown == EXIT_THRESHOLD)
				 ? shown
				 : status;
	}
	bench_plan_free(&bench.plan);
	buf_free(&bench.command);
	return record_job_close(&bench.job) ? status : EXIT_FAILED;
}
