#include "parse/sources/cpu_time.h"

static void clear_times(void *times)
{
	((struct cpu_times *)times)->len = 0;
}

static void free_times(void *times)
{
	vec_free((struct cpu_times *)times);
}

static const struct attachment_type in_sample =
	ATTACHMENT_TYPE(struct cpu_times, clear_times, free_times);

const struct cpu_times *sample_cpu_times(const struct sample *sample)
{
	return attachments_peek(&sample->sources, &in_sample);
}

static int read_line(const struct source_input *in, struct substr line, struct error *err)
{
	struct cpu_times *times = attachments_get(&in->sample->sources, &in_sample);
	struct substr label = substr_word(&line);
	struct cpu_time time;
	uint64_t cpu;

	if (!substr_skip(&label, "cpu") || !substr_to_u64(label, &cpu))
		return 0;
	if (cpu >= MAX_CPUS || (times->len && cpu <= vec_last(times)->cpu) ||
	    !substr_numbers(&line, time.ticks, NR_TIME_FIELDS))
		return error_set(err, "not a CPU's line of /proc/stat");
	time.cpu = (uint32_t)cpu;
	*vec_add(times) = time;
	return 0;
}

const struct source_parser cpu_time_parser = { .name = "/proc/stat", .read_line = read_line };
