#include "parse/recording_meta.h"

#include <math.h>

#define MAX_HZ 1000000
/* Far more than a recorder writes; a bound on what a hostile file can make us keep. */
#define MAX_DETAILS 4096
#define MAX_ARGUMENTS (1 << 20)

static const cJSON *item_of(struct meta *meta, const char *key,
			    cJSON_bool (*is_kind)(const cJSON *))
{
	const cJSON *item = cJSON_GetObjectItemCaseSensitive(meta->json, key);

	if (item && is_kind(item))
		return item;
	if (item && !cJSON_IsNull(item))
		meta->bad = key;
	return NULL;
}

const char *meta_string(struct meta *meta, const char *key)
{
	return cJSON_GetStringValue(item_of(meta, key, cJSON_IsString));
}

uint64_t meta_number(struct meta *meta, const char *key, uint64_t most)
{
	const cJSON *item = item_of(meta, key, cJSON_IsNumber);

	if (item && item->valuedouble >= 0 && item->valuedouble <= (double)most)
		return (uint64_t)item->valuedouble;
	if (item)
		meta->bad = key;
	return 0;
}

static uint64_t u64_of(struct meta *meta, const char *key)
{
	const char *digits = meta_string(meta, key);
	uint64_t number = 0;

	if (digits && !substr_to_u64(substr_of(digits), &number))
		meta->bad = key;
	return number;
}

static char *copy_of(struct meta *meta, const char *key)
{
	const char *text = meta_string(meta, key);

	return text ? xstrdup(text) : NULL;
}

static const char *required(struct meta *meta, const char *key)
{
	const char *text = meta_string(meta, key);

	if (!text)
		meta->bad = key;
	return text ? text : "";
}

static enum tristate state_of(struct meta *meta, const char *key)
{
	const cJSON *item = item_of(meta, key, cJSON_IsBool);

	if (!item)
		return STATE_UNKNOWN;
	return cJSON_IsTrue(item) ? STATE_ON : STATE_OFF;
}

static void read_cpus(struct meta *meta, const char *key, struct cpuset *cpus)
{
	const char *list = meta_string(meta, key);
	struct error ignored;

	if (list && cpuset_parse_list(cpus, substr_of(list), &ignored) < 0)
		meta->bad = key;
}

void meta_read_run(struct meta *meta, struct run_info *info)
{
	const char *clock = meta_string(meta, "clock");

	info->hostname = copy_of(meta, "hostname");
	info->kernel = copy_of(meta, "kernel");
	info->cmdline = copy_of(meta, "cmdline");
	info->boot_id = copy_of(meta, "boot_id");
	info->hz = (uint32_t)meta_number(meta, "hz", MAX_HZ);
	info->user_hz = (uint32_t)meta_number(meta, "user_hz", MAX_HZ);
	info->interval_ns = u64_of(meta, "interval_ns");
	info->pid = (uint32_t)meta_number(meta, "pid", INT32_MAX);
	info->threads = state_of(meta, "threads") == STATE_ON;
	info->clock = clock ? clock_kind_of(clock) : CLOCK_KIND_UNSET;
}

void meta_read_sample(struct meta *meta, struct sample *sample)
{
	required(meta, "monotonic_ns");
	sample->clocks = (struct clocks){
		.known = true,
		.ns[CLOCK_KIND_MONOTONIC] = u64_of(meta, "monotonic_ns"),
		.ns[CLOCK_KIND_BOOTTIME] = u64_of(meta, "boottime_ns"),
		.ns[CLOCK_KIND_WALL] = u64_of(meta, "wall_ns"),
		.error_ns = u64_of(meta, "clock_error_ns"),
		.read_ns = u64_of(meta, "read_ns"),
	};
	sample->counting = state_of(meta, "schedstats");
	sample->sched_ext = state_of(meta, "sched_ext");
	sample->threads_behind = state_of(meta, "threads_behind") == STATE_ON;
	read_cpus(meta, "bounced", &sample->evidence.bounced);
	read_cpus(meta, "recreated", &sample->evidence.recreated);
}

void meta_read_end(struct meta *meta, struct run_info *info)
{
	info->outcome = (struct outcome){
		.interrupted = state_of(meta, "interrupted") == STATE_ON,
		.has_status = item_of(meta, "exit_status", cJSON_IsNumber),
		.status = (int)meta_number(meta, "exit_status", UINT8_MAX),
		.elapsed_ns = u64_of(meta, "elapsed_ns"),
		.cpu_ns = u64_of(meta, "cpu_ns"),
	};
}

static void read_command(struct meta *meta, struct run_info *info)
{
	const cJSON *argv = item_of(meta, "argv", cJSON_IsArray), *word;

	cJSON_ArrayForEach(word, argv) {
		if (cJSON_IsString(word) && info->command.len < MAX_ARGUMENTS)
			*vec_add(&info->command) = xstrdup(word->valuestring);
		else
			meta->bad = "argv";
	}
}

static void read_setting(struct meta *meta, struct run_info *info)
{
	if (info->settings.len < MAX_DETAILS)
		run_info_add_setting(info, required(meta, "name"), required(meta, "value"));
}

static void read_event(struct meta *meta, struct run_info *info)
{
	const cJSON *scale = item_of(meta, "scale", cJSON_IsNumber);

	if (info->events.len == MAX_EVENTS || (scale && !isfinite(scale->valuedouble))) {
		meta->bad = info->events.len == MAX_EVENTS ? "name" : "scale";
		return;
	}
	*vec_add(&info->events) = (struct event_info){
		.name = xstrdup(required(meta, "name")),
		.pmu = copy_of(meta, "pmu"),
		.unit = copy_of(meta, "unit"),
		.scale = scale ? scale->valuedouble : 1,
		.gauge = state_of(meta, "gauge") == STATE_ON,
	};
}

static void read_note(struct meta *meta, struct run_info *info)
{
	if (info->notes.len >= MAX_DETAILS)
		return;
	notes_add(&info->notes, required(meta, "code"), NULL, "%s", required(meta, "message"));
	read_cpus(meta, "cpus", &vec_last(&info->notes)->cpus);
}

void meta_read_detail(struct meta *meta, const char *type, struct run_info *info)
{
	static const struct {
		const char *type;
		void (*read)(struct meta *meta, struct run_info *info);
	} details[] = {
		{ "command", read_command },
		{ "setting", read_setting },
		{ "event", read_event },
		{ "note", read_note },
	};

	array_for_each(detail, details)
		if (streq(type, detail->type))
			detail->read(meta, info);
}
