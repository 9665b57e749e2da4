#include "schedstats/capture/recorder.h"

#include <poll.h>
#include <unistd.h>

#include "lib/clock.h"
#include "schedstats/capture/process.h"

#define PROCESS_POLL_NS (200 * NS_PER_MS)
#define BACKLOG_POLL_NS (10 * NS_PER_MS)
/* So that the recording also shows how the trouble ended. */
#define SAMPLES_AFTER_STOP 3

struct run {
	struct recorder *recorder;
	struct workload workload;
	struct inheritance inheritance;
	uint64_t start_ns;
	uint64_t stop_at_sample; /* its number, from 1, once a watcher asks to stop */
	struct run_info end;	 /* the scores and notes that go before the end */
	bool sampling;
};

static int write_header(struct recorder *recorder, struct error *err)
{
	struct run_info info = { .clock = recorder->clock };

	for (char *const *word = recorder->command; word && *word; word++)
		*vec_add(&info.command) = xstrdup(*word);
	scorer_list(&recorder->scorer, &info.scores);
	run_info_copy_cell(&info, &recorder->cell);
	return run_writer_begin(&recorder->writer, &info, err);
}

static int write_sample(struct run *run, bool is_last, struct error *err)
{
	struct recorder *recorder = run->recorder;

	if (run_writer_sample(&recorder->writer, is_last, err) < 0)
		return -1;
	vec_for_each(watcher, &recorder->watchers) {
		const int holds = (*watcher)->take_sample(*watcher, &recorder->writer, is_last,
							  &run->end.notes, err);

		if (holds < 0)
			return -1;
		if (holds && !run->stop_at_sample) {
			run->stop_at_sample = recorder->writer.samples + SAMPLES_AFTER_STOP;
			recorder->writer.holds_trimming = true;
		}
	}
	return 0;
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
	       (recorder->writer.machine->process.pid &&
		!process_is_alive(&recorder->writer.machine->sampling.root,
				  recorder->writer.machine->process));
}

static uint64_t next_wake(const struct run *run, uint64_t next_sample, uint64_t now)
{
	const struct recorder *recorder = run->recorder;
	uint64_t wake = run->sampling ? next_sample : NO_DEADLINE;

	if (recorder->duration_ns)
		wake = MIN(wake, run->start_ns + recorder->duration_ns);
	if (recorder->progress)
		wake = MIN(wake, next_on_schedule(run->start_ns, NS_PER_SECOND, now));
	if (backlog_len(&recorder->writer.file->backlog))
		wake = MIN(wake, now + BACKLOG_POLL_NS);
	if (recorder->writer.machine->process.pid && !run->workload.pid)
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
	const uint64_t interval = recorder->writer.machine->sampling.request.interval_ns;
	uint64_t next_sample = interval ? run->start_ns + interval : NO_DEADLINE;

	for (uint64_t now = monotonic_ns(); !is_over(run, now); now = monotonic_ns()) {
		if (run->sampling && interval && now >= next_sample) {
			if (recorder->writer.samples + 1 == run->stop_at_sample)
				return;
			if (write_sample(run, false, err) < 0 ||
			    outfile_commit(recorder->writer.file, err) < 0) {
				stop_sampling(run, err);
				continue;
			}
			next_sample = next_on_schedule(run->start_ns, interval, monotonic_ns());
		}
		/* Writing nothing sends what the reader now has room for. */
		if (backlog_len(&recorder->writer.file->backlog) &&
		    outfile_write(recorder->writer.file, substr_of(""), err) < 0 && run->sampling)
			stop_sampling(run, err);
		recorder->elapsed_ns = now - run->start_ns;
		if (recorder->progress)
			recorder->progress(recorder);
		wait_until(run, next_wake(run, next_sample, now));
	}
}

static void take_scores(struct run *run)
{
	struct recorder *recorder = run->recorder;

	scorer_list(&recorder->scorer, &run->end.scores);
	recorder->lacks_score = scorer_take(&recorder->scorer, recorder->command, &run->end.scores,
					    recorder->signals, &recorder->why_no_score) < 0;
}

static int record(struct run *run, struct error *err)
{
	struct recorder *recorder = run->recorder;
	struct sampling *sampling = &recorder->writer.machine->sampling;

	if (scorer_begin_run(&recorder->scorer, run->inheritance.streams, err) < 0 ||
	    write_header(recorder, err) < 0 || write_sample(run, false, err) < 0)
		return -1;
	run->start_ns = sampling->sample.clocks.ns[CLOCK_KIND_MONOTONIC];
	if (recorder->command &&
	    workload_start(&run->workload, recorder->command, &run->inheritance, err) < 0)
		return -1;
	if (recorder->command && !sampling->workload_pid && !sampling->request.cgroup)
		sampling->workload_pid = proc_pid_of(&sampling->root, (uint32_t)run->workload.pid);

	/* The old recording is replaced only once the command has started. */
	if (outfile_commit(recorder->writer.file, err) < 0)
		stop_sampling(run, err);
	follow(run, err);
	if (run->sampling &&
	    (write_sample(run, true, err) < 0 || outfile_commit(recorder->writer.file, err) < 0))
		stop_sampling(run, err);
	if (run->workload.pid)
		workload_reap(&run->workload);
	take_scores(run);
	if (recorder->check_run)
		recorder->check_run(recorder->context, &run->end.notes);
	if (!run->sampling)
		return -1;
	run->workload.outcome.interrupted =
		recorder->interrupted && (recorder->command || recorder->duration_ns);
	run->end.outcome = run->workload.outcome;
	if (run_writer_end(&recorder->writer, &run->end, err) == 0 &&
	    outfile_commit(recorder->writer.file, err) == 0)
		return 0;
	stop_sampling(run, err);
	return -1;
}

static int finish(struct run *run, int status)
{
	scorer_end_run(&run->recorder->scorer);
	run_info_free(&run->end);
	run->recorder->outcome = run->workload.outcome;
	return status;
}

int recorder_run(struct recorder *recorder, struct error *err)
{
	struct run run = { recorder, .inheritance = recorder->inheritance, .sampling = true };

	machine_begin_run(recorder->writer.machine);
	return finish(&run, record(&run, err));
}

static int run_unrecorded(struct run *run, struct error *err)
{
	run->start_ns = monotonic_ns();
	if (workload_start(&run->workload, run->recorder->command, &run->inheritance, err) < 0)
		return -1;
	follow(run, err);
	workload_reap(&run->workload);
	return 0;
}

int recorder_warm_up(struct recorder *recorder, struct error *err)
{
	struct run run = { recorder, .inheritance = recorder->inheritance };

	if (scorer_begin_run(&recorder->scorer, run.inheritance.streams, err) < 0 ||
	    run_unrecorded(&run, err) < 0)
		return finish(&run, -1);
	take_scores(&run);
	return finish(&run, 0);
}

int recorder_set_up(struct recorder *recorder, struct error *err)
{
	struct run run = { recorder, .inheritance = recorder->inheritance };

	return finish(&run, run_unrecorded(&run, err));
}

void recorder_free(struct recorder *recorder)
{
	vec_free(&recorder->watchers);
	scorer_free(&recorder->scorer);
	run_writer_free(&recorder->writer);
}
