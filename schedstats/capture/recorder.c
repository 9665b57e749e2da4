#include "schedstats/capture/recorder.h"

#include <poll.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "parse/recording_write.h"
#include "schedstats/capture/host.h"
#include "schedstats/capture/process.h"

#define PROCESS_POLL_NS (200 * NS_PER_MS)
#define BACKLOG_POLL_NS (10 * NS_PER_MS)

struct run {
	struct recorder *recorder;
	struct workload workload;
	uint64_t start_ns;
	bool sampling;
};

static int write_frame(struct recorder *recorder, struct error *err)
{
	const struct substr frame = frame_pack(&recorder->frames, substr_of_buf(&recorder->text));

	recorder->text.len = 0;
	if (recorder->copy >= 0)
		fd_write_all(recorder->copy, frame.at, frame.len);
	return outfile_write(recorder->file, frame, err);
}

static int write_sample(struct recorder *recorder, bool last, struct error *err)
{
	if (machine_sample(recorder->machine, &recorder->text, last, err) < 0)
		return -1;
	recorder->samples++;
	return write_frame(recorder, err);
}

static int write_header(struct recorder *recorder, struct error *err)
{
	struct run_info info = { .clock = recorder->clock };

	machine_describe(recorder->machine, &info);
	host_read_settings(&recorder->machine->sampling.root, &info);
	for (char *const *word = recorder->command; word && *word; word++)
		*vec_add(&info.command) = xstrdup(*word);
	scorer_list(&recorder->scorer, &info.scores);
	run_info_copy_cell(&info, &recorder->cell);
	recording_put_header(&recorder->text, &info);
	run_info_free(&info);
	return write_frame(recorder, err);
}

static bool asks_to_stop(uint32_t signal)
{
	return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

/* Returns at the deadline, or sooner for a signal. */
static void wait_until(struct run *run, uint64_t deadline)
{
	struct recorder *recorder = run->recorder;
	struct signalfd_siginfo signal;

	if (poll_until(&(struct pollfd){ recorder->signals, POLLIN }, deadline, NULL) <= 0)
		return;
	while (read(recorder->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGCHLD) {
			if (run->workload.pid)
				workload_has_ended(&run->workload);
			continue;
		}
		if (asks_to_stop(signal.ssi_signo) || !run->workload.pid)
			recorder->interrupted = (int)signal.ssi_signo;
		if (run->workload.pid)
			workload_forward(&run->workload, &signal);
	}
}

static bool is_over(const struct run *run, uint64_t now)
{
	const struct recorder *recorder = run->recorder;

	if (run->workload.pid)
		return run->workload.outcome.elapsed_ns;
	return recorder->interrupted || !run->sampling ||
	       (recorder->duration_ns && now - run->start_ns >= recorder->duration_ns) ||
	       (recorder->machine->process.pid &&
		!process_is_alive(&recorder->machine->sampling.root, recorder->machine->process));
}

static uint64_t next_wake(const struct run *run, uint64_t next_sample, uint64_t now)
{
	const struct recorder *recorder = run->recorder;
	uint64_t wake = run->sampling ? next_sample : NO_DEADLINE;

	if (recorder->duration_ns)
		wake = MIN(wake, run->start_ns + recorder->duration_ns);
	if (recorder->progress)
		wake = MIN(wake, next_on_schedule(run->start_ns, NS_PER_SECOND, now));
	if (backlog_len(&recorder->file->backlog))
		wake = MIN(wake, now + BACKLOG_POLL_NS);
	if (recorder->machine->process.pid && !run->workload.pid)
		wake = MIN(wake, next_on_schedule(run->start_ns, PROCESS_POLL_NS, now));
	return wake;
}

static void stop_sampling(struct run *run, const struct error *err)
{
	run->sampling = false;
	if (run->recorder->failure)
		run->recorder->failure(err);
}

static void follow(struct run *run, struct error *err)
{
	struct recorder *recorder = run->recorder;
	const uint64_t interval = recorder->machine->sampling.request.interval_ns;
	uint64_t next_sample = interval ? run->start_ns + interval : NO_DEADLINE;

	for (uint64_t now = monotonic_ns(); !is_over(run, now); now = monotonic_ns()) {
		if (run->sampling && interval && now >= next_sample) {
			if (write_sample(recorder, false, err) < 0 ||
			    outfile_commit(recorder->file, err) < 0) {
				stop_sampling(run, err);
				continue;
			}
			next_sample = next_on_schedule(run->start_ns, interval, monotonic_ns());
		}
		/* Writing nothing sends what the reader now has room for. */
		if (backlog_len(&recorder->file->backlog) &&
		    outfile_write(recorder->file, substr_of(""), err) < 0 && run->sampling)
			stop_sampling(run, err);
		recorder->elapsed_ns = now - run->start_ns;
		if (recorder->progress)
			recorder->progress(recorder);
		wait_until(run, next_wake(run, next_sample, now));
	}
}

/* Writes them if `is_recorded`. */
static void take_scores(struct recorder *recorder, bool is_recorded)
{
	struct run_info info = { 0 };

	scorer_list(&recorder->scorer, &info.scores);
	recorder->lacks_score = scorer_take(&recorder->scorer, &info.scores, recorder->signals,
					    &recorder->why_no_score) < 0;
	if (is_recorded)
		recording_put_scores(&recorder->text, &info.scores);
	run_info_free(&info);
}

static int record(struct run *run, struct error *err)
{
	struct recorder *recorder = run->recorder;
	struct sampling *sampling = &recorder->machine->sampling;

	if (write_header(recorder, err) < 0 || write_sample(recorder, false, err) < 0)
		return -1;
	run->start_ns = sampling->sample.clocks.ns[CLOCK_KIND_MONOTONIC];
	if (recorder->command &&
	    workload_start(&run->workload, recorder->command, &recorder->inheritance, err) < 0)
		return -1;
	if (recorder->command && !sampling->workload_pid && !sampling->request.cgroup)
		sampling->workload_pid = proc_pid_of(&sampling->root, (uint32_t)run->workload.pid);

	/* The old recording is replaced only once the command has started. */
	if (outfile_commit(recorder->file, err) < 0)
		stop_sampling(run, err);
	follow(run, err);
	if (run->sampling &&
	    (write_sample(recorder, true, err) < 0 || outfile_commit(recorder->file, err) < 0))
		stop_sampling(run, err);
	if (run->workload.pid)
		workload_reap(&run->workload);
	take_scores(recorder, run->sampling);
	if (!run->sampling)
		return -1;
	run->workload.outcome.interrupted =
		recorder->interrupted && (recorder->command || recorder->duration_ns);
	recording_put_end(&recorder->text, recorder->machine->run_id, &run->workload.outcome);
	if (write_frame(recorder, err) == 0 && outfile_commit(recorder->file, err) == 0)
		return 0;
	stop_sampling(run, err);
	return -1;
}

int recorder_run(struct recorder *recorder, struct error *err)
{
	struct run run = { recorder, .sampling = true };
	int status;

	machine_begin_run(recorder->machine);
	recorder->samples = 0;
	status = record(&run, err);
	recorder->outcome = run.workload.outcome;
	return status;
}

int recorder_warm_up(struct recorder *recorder, struct error *err)
{
	struct run run = { recorder, .start_ns = monotonic_ns() };
	const int status =
		workload_start(&run.workload, recorder->command, &recorder->inheritance, err);

	if (status == 0) {
		follow(&run, err);
		workload_reap(&run.workload);
		take_scores(recorder, false);
	}
	recorder->outcome = run.workload.outcome;
	return status;
}

void recorder_free(struct recorder *recorder)
{
	scorer_close(&recorder->scorer);
	frame_writer_free(&recorder->frames);
	buf_free(&recorder->text);
}
