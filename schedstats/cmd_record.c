#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "lib/human.h"
#include "schedstats/capture/recorder.h"
#include "schedstats/capture/rescue.h"
#include "schedstats/commands.h"
#include "schedstats/live.h"
#include "schedstats/show_report.h"

#define CLEAR_LINE "\r\033[K"
#define BAR_WIDTH 24
/* How long a pipe's reader may take nothing, once the runs have ended. */
#define PATIENCE_NS (5 * NS_PER_SECOND)
#define PATIENCE_AFTER_SIGNAL_NS NS_PER_SECOND

/* The recorder's callbacks have no context, and there is only ever one. */
static bool progress_shown, failure_shown;

static void clear_progress(void)
{
	if (progress_shown)
		fputs(CLEAR_LINE, stderr);
	progress_shown = false;
}

static void show_failure(const struct error *err)
{
	clear_progress();
	if (!failure_shown)
		complain("%s", err->text);
	failure_shown = true;
}

/* In the background, a progress line would overwrite the user's prompt. */
static bool has_terminal(const struct options *options)
{
	const pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return !options->quiet && isatty(STDERR_FILENO) &&
	       (foreground < 0 || foreground == getpgrp());
}

static void show_time(const struct recorder *recorder)
{
	fprintf(stderr, CLEAR_LINE "recording: %" PRIu64 " s",
		recorder->elapsed_ns / NS_PER_SECOND);
	if (recorder->duration_ns)
		fprintf(stderr, " of %g", (double)recorder->duration_ns / NS_PER_SECOND);
	fprintf(stderr, ", %s sample%s, %s kB; Ctrl-C stops", human_count(recorder->samples).text,
		plural(recorder->samples),
		human_count((uint64_t)recorder->file->length / 1000).text);
	progress_shown = true;
}

/* Drawn between runs only, so that it never disturbs one. */
static void show_bar(const struct options *options, uint64_t done, uint64_t elapsed_ns)
{
	const uint64_t all = options->warmup + options->repeat;
	const bool warming = done < options->warmup;

	if (all == 1 || !options->nr_args || !has_terminal(options))
		return;
	fputs(CLEAR_LINE "[", stderr);
	for (uint64_t i = 0; i < BAR_WIDTH; i++)
		fputc(i * all < done * BAR_WIDTH ? '#' : '-', stderr);
	fprintf(stderr, "] %s %" PRIu64 "/%" PRIu64, warming ? "warm-up" : "run",
		done + 1 - (warming ? 0 : options->warmup),
		warming ? options->warmup : options->repeat);
	if (done)
		fprintf(stderr, ", about %s left",
			human_time((double)elapsed_ns / (double)done * (double)(all - done)).text);
	fputc(' ', stderr);
	progress_shown = true;
}

static const char *misuse(const struct options *options)
{
	if (options->nr_args && options->duration_ns)
		return "give a command or -d, not both";
	if (!options->nr_args && options->warmup)
		return "--warmup needs a command";
	if (!options->nr_args && !options->duration_ns && options->repeat > 1)
		return "-r needs a command, or -d";
	return NULL;
}

/* Such as an event that cannot be counted. The report repeats them. */
static void show_start_notes(const struct machine *machine)
{
	struct run_info info = { 0 };

	machine_describe(machine, &info);
	vec_for_each(note, &info.notes)
		complain("%s", note->message);
	run_info_free(&info);
}

static int prepare(struct recorder *recorder, const struct options *options, struct error *err)
{
	struct machine *machine = recorder->machine;

	if (live_open(machine, options, SCHEDSTAT_REQUIRED, err) < 0)
		return -1;
	/* Opening a FIFO waits for its reader, which Ctrl-C must be able to end. */
	if (outfile_open(recorder->file, options->output ? options->output : DEFAULT_FILE,
			 options->append ? OUTFILE_APPEND : OUTFILE_ROTATE, err) < 0)
		return -1;
	if (isatty(recorder->file->fd))
		return error_set(err, "-o %s: a recording is binary, and this is a terminal",
				 recorder->file->name);
	if (recorder->file->is_stream && options->nr_args)
		return error_set(err, "-o %s: the command would write into the recording",
				 recorder->file->name);
	recorder->file->never_blocks = true;
	recorder->signals = signals_catch(err);
	if (recorder->signals < 0)
		return -1;
	if (recorder->file->dropped)
		complain("%s: dropped a torn tail of %" PRIu64 " bytes", recorder->file->name,
			 recorder->file->dropped);
	/* The report is made from the file, so one that cannot be read back needs a copy. */
	if (!options->quiet && !recorder->file->regular)
		recorder->copy = fd_temporary();

	if (machine_start(machine, err) < 0)
		complain("%s", err->text);
	show_start_notes(machine);
	return 0;
}

/* Gives the exit status, and sets *recorded once there is something to report. */
static int record_runs(struct recorder *recorder, const struct options *options, bool *recorded)
{
	const uint64_t start_ns = monotonic_ns(), all = options->warmup + options->repeat;
	struct error err;

	for (uint64_t done = 0; done < all && !recorder->interrupted; done++) {
		const bool warming = done < options->warmup;
		const struct outcome *outcome = &recorder->outcome;

		show_bar(options, done, monotonic_ns() - start_ns);
		if ((warming ? recorder_warm_up : recorder_run)(recorder, &err) < 0) {
			const bool never_ran = outcome->has_status && !failure_shown;

			show_failure(&err);
			return never_ran ? outcome->status : EXIT_RECORDER;
		}
		*recorded |= !warming;
		if (!outcome->status && (!recorder->interrupted || all == 1))
			continue;
		clear_progress();
		if (recorder->interrupted && all > 1)
			complain("interrupted, so the repeats stop here");
		else if (warming)
			complain("a warm-up ended with status %d, so nothing was recorded",
				 outcome->status);
		else if (all > 1)
			complain("run %" PRIu64 " ended with status %d, so the repeats stop here",
				 done + 1 - options->warmup, outcome->status);
		return outcome->status;
	}
	return EXIT_OK;
}

/* Returns false if the recording is not whole where it was asked for. */
static bool settle_file(const struct recorder *recorder)
{
	struct outfile *file = recorder->file;
	struct error what;
	enum rescue rescue;

	if (backlog_drain(&file->backlog, file->fd, recorder->signals,
			  recorder->interrupted ? PATIENCE_AFTER_SIGNAL_NS : PATIENCE_NS) < 0) {
		error_format_errno(&what, "%s", file->name);
		show_failure(&what);
		return false;
	}
	rescue = file->regular ? rescue_removed_file(file, &what) : rescue_backlog(file, &what);
	if (rescue != RESCUE_NOT_NEEDED)
		complain("%s", what.text);
	return rescue != RESCUE_ELSEWHERE;
}

static void report_recording(const struct options *options, int fd, const char *name)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);

	collector.find_bursts = true;
	if (lseek(fd, 0, SEEK_SET) < 0 || load_fd(&loader, fd, name, &collector) != EXIT_OK)
		complain("%s is recorded all the same", name);
	else
		show_report(options, &collector, STDERR_FILENO);
}

int cmd_record(const struct options *options)
{
	struct machine machine = { 0 };
	struct outfile file = { 0 };
	struct recorder recorder = {
		&machine,
		&file,
		.copy = -1,
		.signals = -1,
		.command = options->nr_args ? options->args : NULL,

		.duration_ns = options->duration_ns,
		.clock = options->query.clock,
		.progress = !options->nr_args && has_terminal(options) ? show_time : NULL,
		.failure = show_failure,
	};
	bool recorded = false;
	struct error err;
	int status;

	if (misuse(options)) {
		complain("%s", misuse(options));
		return EXIT_RECORDER;
	}
	getrlimit(RLIMIT_NOFILE, &recorder.files);
	if (prepare(&recorder, options, &err) < 0)
		status = fail(EXIT_RECORDER, &err);
	else
		status = record_runs(&recorder, options, &recorded);
	clear_progress();
	machine_close(&machine);
	/* The exit of the sysctl's guardian must not look like a signal to stop. */
	signals_discard(recorder.signals);
	if (!settle_file(&recorder))
		status = EXIT_RECORDER;
	if (recorded && !options->quiet && (file.regular || recorder.copy >= 0))
		report_recording(options, file.regular ? file.fd : recorder.copy, file.name);
	if (outfile_close(&file, &err) < 0)
		status = fail(EXIT_RECORDER, &err);
	signals_release(&recorder.signals);
	fd_close(&recorder.copy);
	recorder_free(&recorder);
	return status;
}
