/*
 * The source "threads", which only release 0.1.0 wrote, as the readings of today. It has only the
 * workload, and no states, policies or cgroups.
 */
#include "lib/clock.h"
#include "parse/sources/threads.h"

/* A thread is read a little after its sample's clocks. */
#define READ_SKEW_NS (100 * NS_PER_MS)

/* The monotonic time of the run's first sample. */
static const struct attachment_type start_in_run = ATTACHMENT_TYPE(uint64_t, NULL, NULL);

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	uint64_t *start_ns = attachments_get(&in->info->sources, &start_in_run);

	if (streq(type, "run") && meta_flag(line, "threads"))
		run_set_tasks(in->info, TASKS_WORKLOAD, NULL);
	if (streq(type, "sample") && !*start_ns)
		*start_ns = meta_u64(line, "monotonic_ns");
}

/* It wrote no baselines. A thread whose counts fit in the run so far starts from zero. */
static bool starts_from_zero(const struct source_input *in, const struct thread_reading *thread)
{
	const uint64_t *start_ns = attachments_peek(&in->info->sources, &start_in_run);

	return thread->values[CPU_RQ_CPU_TIME] + thread->values[CPU_RUN_DELAY] <=
	       minus_or_zero(in->sample->clocks.ns[CLOCK_KIND_MONOTONIC], *start_ns) + READ_SKEW_NS;
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct thread_reading thread = { .flags = THREAD_IN_WORKLOAD, .policy = POLICY_UNKNOWN };
	int status = 0;

	if (!run_tasks(in->info)->set) /* the header is lost */
		run_set_tasks(in->info, TASKS_WORKLOAD, NULL);
	if (!thread_take_counts(&line, &thread))
		return error_set(err, "not a reading of a thread");
	if (thread.kind != READING_WHOLE)
		return sample_add_thread(in->sample, &thread, err);
	thread.allowed = span_from_list(in->spans, substr_word(&line), err);
	if (!thread.allowed)
		return -1;
	thread.cpu = thread.allowed->count == 1 ? cpuset_last(&thread.allowed->cpus) : NO_CPU;
	substr_skip(&line, " ");
	memcpy(thread.name, line.at, MIN(line.len, MAX_THREAD_NAME - 1));
	memcpy(thread.process, thread.name, sizeof(thread.process));
	if (starts_from_zero(in, &thread))
		status = sample_add_thread(
			in->sample,
			&(struct thread_reading){ thread.tid, .kind = READING_BASELINE }, err);
	return status < 0 ? status : sample_add_thread(in->sample, &thread, err);
}

const struct source_parser threads_0_1_parser = {
	.name = "threads",
	.read_keys = read_keys,
	.read_line = read_line,
	.keep_line = thread_keep_line,
};
