#include "parse/sources/threads.h"

#include <inttypes.h>

static void clear_readings(void *data)
{
	struct thread_readings *readings = data;

	readings->len = 0;
	readings->behind = false;
}

static void free_readings(void *readings)
{
	vec_free((struct thread_readings *)readings);
}

static const struct attachment_type in_run = ATTACHMENT_TYPE(bool, NULL, NULL);
static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct thread_readings, clear_readings, free_readings);

bool run_has_threads(const struct run_info *info)
{
	return *(const bool *)attachments_peek(&info->sources, &in_run);
}

void run_set_has_threads(struct run_info *info)
{
	*(bool *)attachments_get(&info->sources, &in_run) = true;
}

const struct thread_readings *sample_threads(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

void sample_set_threads_behind(struct sample *sample)
{
	struct thread_readings *readings = attachments_get(&sample->sources, &in_sample);

	readings->behind = true;
}

static void read_keys(const struct source_input *in, const char *type, struct meta *line)
{
	if (streq(type, "run") && meta_flag(line, "threads"))
		run_set_has_threads(in->info);
	if (streq(type, "sample") && meta_flag(line, "threads_behind"))
		sample_set_threads_behind(in->sample);
}

static void add_run_keys(const struct run_info *info, struct meta *line)
{
	meta_add_flag(line, "threads", run_has_threads(info));
}

static void add_sample_keys(const struct sample *sample, struct meta *line)
{
	meta_add_flag(line, "threads_behind", sample_threads(sample)->behind);
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct thread_readings *readings = attachments_get(&in->sample->sources, &in_sample);
	struct thread_reading thread = { .gone = substr_skip(&line, "gone ") };
	uint64_t n[3] = { 0 };

	if (!substr_numbers(&line, n, thread.gone ? 1 : ARRAY_SIZE(n)) || n[0] > INT32_MAX ||
	    n[1] > INT32_MAX ||
	    (!thread.gone && !substr_numbers(&line, thread.values, NR_RUNTIME_FIELDS)))
		return error_set(err, "not a reading of a thread");
	if (readings->len == MAX_READINGS)
		return error_set(err, "more than the limit of %d threads", MAX_READINGS);
	thread.tid = (uint32_t)n[0];
	thread.pid = (uint32_t)n[1];
	thread.start_ticks = n[2];
	if (!thread.gone) {
		thread.allowed = span_from_list(in->spans, substr_word(&line), err);
		if (!thread.allowed)
			return -1;
		substr_skip(&line, " ");
		memcpy(thread.name, line.at, MIN(line.len, sizeof(thread.name) - 1));
	}
	*vec_add(readings) = thread;
	run_set_has_threads(in->info); /* in case the header is lost */
	return 0;
}

void thread_reading_put(struct buf *out, const struct thread_reading *thread,
			const struct cpuset *allowed)
{
	const uint64_t identity[] = { thread->tid, thread->pid, thread->start_ticks };

	if (thread->gone) {
		buf_printf(out, "gone %" PRIu32 "\n", thread->tid);
		return;
	}
	buf_put_numbers(out, identity, ARRAY_SIZE(identity), ' ');
	buf_put_numbers(out, thread->values, NR_RUNTIME_FIELDS, ' ');
	cpuset_put_list(out, allowed);
	buf_putc(out, ' ');
	text_put_safe(out, thread->name, false);
	buf_putc(out, '\n');
}

const struct source_parser threads_parser = {
	.name = "threads",
	.read_keys = read_keys,
	.read_line = read_line,
	.add_run_keys = add_run_keys,
	.add_sample_keys = add_sample_keys,
};
