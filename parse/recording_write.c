#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>

#include "parse/recording.h"

/* An argument is at most 128 KiB and escaping makes it six times that, within MAX_LINE. */
#define COMMAND_BYTES_A_LINE ((size_t)32 << 10)

const char *const data_sources[NR_DATA_KINDS] = {
	[DATA_SCHEDSTAT] = "/proc/schedstat", [DATA_STAT] = "/proc/stat",
	[DATA_TOPOLOGY] = "topology",	      [DATA_EVENTS] = "events",
	[DATA_THREADS] = "threads",
};

static cJSON *new_string(const char *text)
{
	AUTO_BUF struct buf valid = { 0 };

	text_put_utf8(&valid, text);
	return mem_must(cJSON_CreateString(buf_str(&valid)));
}

static void add_string(cJSON *line, const char *key, const char *text)
{
	if (text)
		cJSON_AddItemToObjectCS(line, key, new_string(text));
}

/* As a string, because cJSON and most other readers hold numbers as doubles. */
static void add_u64(cJSON *line, const char *key, uint64_t number)
{
	AUTO_BUF struct buf digits = { 0 };

	buf_put_u64(&digits, number);
	add_string(line, key, buf_str(&digits));
}

/* Raw, because cJSON would take it through printf and scanf as a double. */
static void add_count(cJSON *line, const char *key, uint64_t number)
{
	AUTO_BUF struct buf digits = { 0 };

	buf_put_u64(&digits, number);
	mem_must(cJSON_AddRawToObject(line, key, buf_str(&digits)));
}

static void add_state(cJSON *line, const char *key, enum tristate state)
{
	if (state != STATE_UNKNOWN)
		mem_must(cJSON_AddBoolToObject(line, key, state == STATE_ON));
}

static void add_flag(cJSON *line, const char *key, bool set)
{
	add_state(line, key, set ? STATE_ON : STATE_UNKNOWN);
}

static void add_cpus(cJSON *line, const char *key, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	cpuset_put_list(&list, cpus);
	if (list.len)
		add_string(line, key, buf_str(&list));
}

static cJSON *new_line(const char *type)
{
	cJSON *line = mem_must(cJSON_CreateObject());

	add_string(line, "type", type);
	return line;
}

static void put_line(struct buf *out, cJSON *line)
{
	char *text = mem_must(cJSON_PrintUnformatted(line));

	buf_puts(out, text);
	buf_putc(out, '\n');
	cJSON_free(text);
	cJSON_Delete(line);
}

static void put_command(struct buf *out, const struct run_info *info)
{
	for (size_t i = 0; i < info->command.len;) {
		cJSON *line = new_line("command");
		cJSON *argv = mem_must(cJSON_AddArrayToObject(line, "argv"));

		for (size_t bytes = 0; i < info->command.len && bytes < COMMAND_BYTES_A_LINE; i++) {
			cJSON_AddItemToArray(argv, new_string(info->command.at[i]));
			bytes += strlen(info->command.at[i]) + 1;
		}
		put_line(out, line);
	}
}

void recording_put_header(struct buf *out, const struct run_info *info)
{
	cJSON *line = new_line("run");

	add_count(line, "format", RECORDING_FORMAT);
	add_string(line, "writer", PACKAGE_STRING);
	add_string(line, "hostname", info->hostname);
	add_string(line, "kernel", info->kernel);
	add_string(line, "cmdline", info->cmdline);
	add_string(line, "boot_id", info->boot_id);
	add_count(line, "hz", info->hz);
	add_count(line, "user_hz", info->user_hz);
	add_u64(line, "interval_ns", info->interval_ns);
	add_flag(line, "threads", info->threads);
	if (info->pid)
		add_count(line, "pid", info->pid);
	if (info->clock)
		add_string(line, "clock", clock_kind_names[info->clock]);
	put_line(out, line);

	put_command(out, info);
	vec_for_each(setting, &info->settings) {
		line = new_line("setting");
		add_string(line, "name", setting->name);
		add_string(line, "value", setting->value);
		put_line(out, line);
	}
	vec_for_each(event, &info->events) {
		AUTO_FREE char *scale = xasprintf("%.17g", event->scale);

		line = new_line("event");
		add_string(line, "name", event->name);
		add_string(line, "pmu", event->pmu);
		add_string(line, "unit", event->unit);
		mem_must(cJSON_AddRawToObject(line, "scale", scale));
		add_flag(line, "gauge", event->gauge);
		put_line(out, line);
	}
	vec_for_each(note, &info->notes)
		recording_put_note(out, note);
}

void recording_put_note(struct buf *out, const struct note *note)
{
	cJSON *line = new_line("note");

	add_string(line, "code", note->code);
	add_cpus(line, "cpus", &note->cpus);
	add_string(line, "message", note->message);
	put_line(out, line);
}

void recording_put_sample(struct buf *out, const struct sample *sample)
{
	cJSON *line = new_line("sample");

	add_u64(line, "monotonic_ns", sample->clocks.ns[CLOCK_KIND_MONOTONIC]);
	add_u64(line, "boottime_ns", sample->clocks.ns[CLOCK_KIND_BOOTTIME]);
	add_u64(line, "wall_ns", sample->clocks.ns[CLOCK_KIND_WALL]);
	add_u64(line, "clock_error_ns", sample->clocks.error_ns);
	add_u64(line, "read_ns", sample->clocks.read_ns);
	add_state(line, "schedstats", sample->counting);
	add_state(line, "sched_ext", sample->sched_ext);
	add_cpus(line, "bounced", &sample->evidence.bounced);
	add_cpus(line, "recreated", &sample->evidence.recreated);
	add_flag(line, "threads_behind", sample->threads_behind);
	put_line(out, line);
}

void recording_put_data(struct buf *out, enum data_kind kind, struct substr data)
{
	cJSON *line = new_line("data");

	add_string(line, "source", data_sources[kind]);
	add_count(line, "length", data.len);
	put_line(out, line);
	buf_add(out, data.at, data.len);
}

void recording_put_end(struct buf *out, const struct outcome *outcome)
{
	cJSON *line = new_line("end");

	add_flag(line, "interrupted", outcome->interrupted);
	if (outcome->has_status) {
		add_count(line, "exit_status", (uint64_t)outcome->status);
		add_u64(line, "elapsed_ns", outcome->elapsed_ns);
		add_u64(line, "cpu_ns", outcome->cpu_ns);
	}
	put_line(out, line);
}

static void put_numbers(struct buf *out, const uint64_t *numbers, size_t count, char after)
{
	for (size_t i = 0; i < count; i++) {
		buf_put_u64(out, numbers[i]);
		buf_putc(out, (char)(i + 1 < count ? ' ' : after));
	}
}

void recording_put_event(struct buf *out, const struct event_reading *reading)
{
	const uint64_t numbers[] = { reading->event, reading->cpu,	  reading->id,
				     reading->value, reading->enabled_ns, reading->running_ns };

	put_numbers(out, numbers, ARRAY_SIZE(numbers), '\n');
}

void recording_put_thread(struct buf *out, const struct thread_reading *thread,
			  const struct cpuset *allowed)
{
	const uint64_t identity[] = { thread->tid, thread->pid, thread->start_ticks };

	if (thread->gone) {
		buf_printf(out, "gone %" PRIu32 "\n", thread->tid);
		return;
	}
	put_numbers(out, identity, ARRAY_SIZE(identity), ' ');
	put_numbers(out, thread->values, NR_RUNTIME_FIELDS, ' ');
	cpuset_put_list(out, allowed);
	buf_putc(out, ' ');
	text_put_safe(out, thread->name, false);
	buf_putc(out, '\n');
}
