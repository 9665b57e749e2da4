#include <inttypes.h>
#include <unistd.h>

#include "schedstats/commands.h"
#include "schedstats/progress.h"
#include "schedstats/prometheus_watcher.h"
#include "schedstats/record_job.h"
#include "schedstats/show_report.h"
#include "schedstats/stop_watcher.h"

static const char *misuse(const struct options *options)
{
	if (options->nr_args && options->duration_ns)
		return "give a command or -d, not both";
	if (!options->nr_args && options->warmup && options->warmup != UNSET)
		return "--warmup needs a command";
	if (!options->nr_args && options->scores.len)
		return "--score needs a command";
	if (!options->nr_args && !options->duration_ns && options->repeat > 1)
		return "-r needs a command, or -d";
	if (options->stop_on.len && options->nr_args)
		return "--stop-on is not for use with a command, which it would have to kill";
	if ((options->keep_ns || options->stop_on.len) &&
	    (options->repeat > 1 || !options->interval_ms))
		return "--keep and --stop-on are for one run that has intervals, so not for -r or "
		       "-I 0";
	if (options->prometheus && (options->repeat > 1 || !options->interval_ms))
		return "--prometheus is for one run that has intervals, so not for -r or -I 0";
	if (options->prometheus && options->sampled_tasks > TASKS_ALL)
		return "--prometheus needs every service's threads, so --tasks must be all";
	if (options->quiet && !options->stop_on.len &&
	    (options->query.metrics.len || options->layout))
		return "--metric and --layout are for the report, which -q leaves out";
	if (options->keep_ns && options->append)
		return "--keep would drop the runs that -a adds to";
	return NULL;
}

static void say_why_it_stops(const struct recorder *recorder, const struct run_counts *counts)
{
	AUTO_FREE char *how = recorder->outcome.status
				      ? xasprintf("ended with status %d", recorder->outcome.status)
				      : xstrdup("has no score");

	progress_clear();
	if (recorder->interrupted)
		complain("interrupted, so the repeats stop here");
	else if (counts->done < counts->warmups)
		complain("a warm-up %s, so nothing was recorded", how);
	else
		complain("run %" PRIu64 " %s, so the repeats stop here",
			 counts->done + 1 - counts->warmups, how);
}

/* Gives the exit status. */
static int record_runs(struct record_job *job)
{
	const struct options *options = job->options;
	const struct recorder *recorder = &job->recorder;
	struct run_counts counts = { options->warmup == UNSET ? 0 : options->warmup,
				     MAX(options->repeat, 1), 0, monotonic_ns() };
	const uint64_t all = counts.warmups + counts.runs;

	for (; counts.done < all; counts.done++) {
		int status;

		if (all > 1 && options->nr_args && progress_is_wanted(options))
			progress_show_bar(&counts, "");
		status = record_job_run(job, counts.done < counts.warmups);
		if (status != EXIT_OK)
			return status;
		if (!recorder->outcome.status && !recorder->interrupted && !recorder->lacks_score)
			continue;
		if (all > 1)
			say_why_it_stops(recorder, &counts);
		return recorder->outcome.status || !recorder->lacks_score ? recorder->outcome.status
									  : EXIT_RECORDER;
	}
	return EXIT_OK;
}

static void report_recording(const struct options *given, struct time_range range, int fd,
			     const char *name)
{
	struct options own = *given;
	const struct options *options = &own;
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);

	own.range = range;
	collector.checks_steps = true;
	if (load_fd(&loader, fd, name, &collector) != EXIT_OK)
		complain("%s is recorded all the same", name);
	else
		show_report(options, &collector, STDERR_FILENO);
}

int cmd_record(const struct options *options)
{
	struct prometheus_watcher prometheus;
	struct stop_watcher watcher;
	struct record_job job;
	struct error err;
	int status, fd;

	if (misuse(options)) {
		complain("%s", misuse(options));
		return EXIT_RECORDER;
	}
	if (prometheus_watcher_open(&prometheus, options, &err) < 0)
		return fail(EXIT_RECORDER, &err);
	if (stop_watcher_open(&watcher, options, &err) < 0) {
		stop_watcher_close(&watcher);
		return fail(EXIT_RECORDER, &err);
	}
	if (record_job_open(&job, options, &err) < 0 ||
	    stop_watcher_check_rules(&watcher, job.machine.sampling.has_schedstat, &err) < 0 ||
	    record_job_start(&job, &err) < 0) {
		status = fail(EXIT_RECORDER, &err);
	} else {
		if (options->stop_on.len)
			*vec_add(&job.recorder.watchers) = &watcher.watcher;
		if (options->prometheus)
			*vec_add(&job.recorder.watchers) = &prometheus.watcher;
		status = record_runs(&job);
	}
	if (watcher.reason) {
		progress_clear();
		complain("--stop-on: %s", watcher.reason);
		status = status == EXIT_OK ? EXIT_THRESHOLD : status;
	}
	if (prometheus.is_stale)
		complain("--prometheus: %s lacks the end of the run", prometheus.path);
	if (!record_job_stop(&job) || prometheus.is_stale)
		status = EXIT_RECORDER;
	prometheus_watcher_close(&prometheus);
	fd = record_job_rewind(&job);
	if (fd >= 0)
		report_recording(options, watcher.range, fd, job.file.name);
	stop_watcher_close(&watcher);
	return record_job_close(&job) ? status : EXIT_RECORDER;
}
