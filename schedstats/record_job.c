#include "schedstats/record_job.h"

#include <inttypes.h>
#include <unistd.h>

#include "lib/fd.h"
#include "schedstats/capture/rescue.h"
#include "schedstats/live.h"
#include "schedstats/output.h"
#include "schedstats/progress.h"

/* How long a pipe's reader may take nothing, once the runs have ended. */
#define PATIENCE_NS (5 * NS_PER_SECOND)
#define PATIENCE_AFTER_SIGNAL_NS NS_PER_SECOND

/* The recorder's callback has no context, and there is only ever one recorder. */
static bool failure_shown;

static void show_failure(const struct error *err)
{
	progress_clear();
	if (!failure_shown)
		complain("%s", err->text);
	failure_shown = true;
}

static void show_warning(const char *message)
{
	progress_clear();
	complain("%s", message);
}

int record_job_open(struct record_job *job, const struct options *options, struct error *err)
{
	struct recorder *recorder = &job->recorder;

	*job = (struct record_job){ options };
	*recorder = (struct recorder){
		{ &job->machine, &job->file, -1, { options->keep_ns }, show_warning },
		.signals = -1,
		/* What a program is to read must have our standard output to itself. */
		.inheritance.streams = { options->format->is_for_files ? STDERR_FILENO
								       : STDOUT_FILENO,
					 STDERR_FILENO },
		.command = options->nr_args ? options->args : NULL,
		.duration_ns = options->duration_ns,
		.clock = options->query.clock,
		.progress = !options->nr_args && progress_is_wanted(options) ? progress_show_time
									     : NULL,
		.failure = show_failure,
	};
	getrlimit(RLIMIT_NOFILE, &recorder->inheritance.files);
	vec_for_each(score, &options->scores) {
		job->machine.bad_request = scorer_add(&recorder->scorer, *score, err) < 0;
		if (job->machine.bad_request)
			return -1;
	}
	return live_open(&job->machine, options, err);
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

int record_job_start(struct record_job *job, struct error *err)
{
	const struct options *options = job->options;
	struct recorder *recorder = &job->recorder;
	struct outfile *file = &job->file;

	/* Opening a FIFO waits for its reader, which Ctrl-C must be able to end. */
	if (outfile_open(file, options->output ? options->output : DEFAULT_FILE,
			 options->keep_ns  ? OUTFILE_KEEP
			 : options->append ? OUTFILE_APPEND
					   : OUTFILE_ROTATE,
			 err) < 0)
		return -1;
	if (isatty(file->fd))
		return error_set(err, "-o %s: a recording is binary, and this is a terminal",
				 file->name);
	if (file->is_stream && options->nr_args)
		return error_set(err, "-o %s: the command would write into the recording",
				 file->name);
	if (options->keep_ns && !file->regular)
		return error_set(err, "-o %s: --keep needs a regular file", file->name);
	if (options->keep_ns)
		outfile_guard(file->fd);
	file->never_blocks = true;
	recorder->signals = signals_catch(err);
	if (recorder->signals < 0)
		return -1;
	if (file->earlier.length > file->earlier.good_length)
		complain("%s: dropped a torn tail of %" PRIu64 " bytes", file->name,
			 file->earlier.length - file->earlier.good_length);
	/* The report is made from the file, so one that cannot be read back needs a copy. */
	if (!options->quiet && !file->regular)
		recorder->writer.copy = fd_temporary();

	if (machine_start(&job->machine, err) < 0)
		complain("%s", err->text);
	if (!job->machine.sampling.has_schedstat && !options->without_schedstat)
		complain("there is no %s/proc/schedstat (CONFIG_SCHEDSTATS), so this records all "
			 "but the balancer's counters",
			 job->machine.sampling.root.label);
	show_start_notes(&job->machine);
	return 0;
}

int record_job_run(struct record_job *job, bool is_warmup)
{
	struct recorder *recorder = &job->recorder;
	const struct outcome *outcome = &recorder->outcome;
	struct error err;

	if ((is_warmup ? recorder_warm_up : recorder_run)(recorder, &err) < 0) {
		const bool never_ran = outcome->has_status && !failure_shown;

		show_failure(&err);
		return never_ran ? outcome->status : EXIT_RECORDER;
	}
	job->has_recorded |= !is_warmup;
	if (recorder->lacks_score && !outcome->status && !recorder->interrupted) {
		progress_clear();
		complain("%s", recorder->why_no_score.text);
	}
	return EXIT_OK;
}

bool record_job_stop(struct record_job *job)
{
	const struct recorder *recorder = &job->recorder;
	struct outfile *file = &job->file;
	struct error what;
	enum rescue rescue;

	progress_clear();
	machine_close(&job->machine);
	/* The exit of a helper process must not look like a signal to stop. */
	signals_discard(recorder->signals);
	if (backlog_drain(&file->backlog, file->fd, recorder->signals,
			  recorder->interrupted ? PATIENCE_AFTER_SIGNAL_NS : PATIENCE_NS) < 0) {
		error_format_errno(&what, "%s", file->name);
		show_failure(&what);
		return false;
	}
	rescue = file->regular ? rescue_removed_file(file, &what) : rescue_backlog(file, &what);
	if (rescue != RESCUE_NOT_NEEDED)
		complain("%s", what.text);
	return rescue != RESCUE_ELSEWHERE && !recorder->writer.lost_start;
}

int record_job_rewind(const struct record_job *job)
{
	const int fd = job->file.regular ? job->file.fd : job->recorder.writer.copy;

	return job->has_recorded && !job->options->quiet && fd >= 0 && lseek(fd, 0, SEEK_SET) == 0
		       ? fd
		       : -1;
}

bool record_job_close(struct record_job *job)
{
	struct error err;
	const bool closed = outfile_close(&job->file, &err) == 0;

	if (!closed)
		complain("%s", err.text);
	signals_release(&job->recorder.signals);
	fd_close(&job->recorder.writer.copy);
	recorder_free(&job->recorder);
	return closed;
}
