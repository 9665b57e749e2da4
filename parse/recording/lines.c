#include "parse/recording/lines.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>

#define MAX_HZ 1000000
/* Far more than a recorder writes. They limit the memory that a bad file can take. */
#define MAX_DETAILS 4096
#define MAX_ARGUMENTS (1 << 21)

bool recording_is_before_0_3(struct meta *line)
{
	const char *writer = meta_string(line, "writer");

	return writer && (streq(writer, "schedstats 0.1.0") || streq(writer, "schedstats 0.2.0"));
}

void recording_read_run(struct meta *line, struct run_info *info)
{
	const char *clock = meta_string(line, "clock");

	info->id = meta_u64(line, "run_ns");
	info->is_before_0_3 = recording_is_before_0_3(line);
	info->hostname = meta_string_copy(line, "hostname");
	info->kernel = meta_string_copy(line, "kernel");
	info->arch = meta_string_copy(line, "arch");
	/* Release 0.1.0 did not record it, but distributions end the kernel's release in it. */
	if (!info->arch && info->kernel &&
	    (strstr(info->kernel, "aarch64") || strstr(info->kernel, "arm64")))
		info->arch = xstrdup("aarch64");
	info->kernel_build = meta_string_copy(line, "kernel_build");
	info->cmdline = meta_string_copy(line, "cmdline");
	info->boot_id = meta_string_copy(line, "boot_id");
	info->hz = (uint32_t)meta_number(line, "hz", MAX_HZ);
	info->user_hz = (uint32_t)meta_number(line, "user_hz", MAX_HZ);
	info->interval_ns = meta_u64(line, "interval_ns");
	info->keep_ns = meta_u64(line, "keep_ns");
	info->is_trimmed = meta_flag(line, "trimmed");
	info->pid = (uint32_t)meta_number(line, "pid", INT32_MAX);
	info->clock = clock ? clock_kind_of(clock) : CLOCK_KIND_UNSET;
}

void recording_read_clocks(struct meta *line, struct clocks *clocks)
{
	meta_required(line, "monotonic_ns");
	*clocks = (struct clocks){
		.known = true,
		.ns[CLOCK_KIND_MONOTONIC] = meta_u64(line, "monotonic_ns"),
		.ns[CLOCK_KIND_BOOTTIME] = meta_u64(line, "boottime_ns"),
		.ns[CLOCK_KIND_WALL] = meta_u64(line, "wall_ns"),
		.error_ns = meta_u64(line, "clock_error_ns"),
		.read_ns = meta_u64(line, "read_ns"),
	};
}

void recording_read_end(struct meta *line, struct run_info *info)
{
	info->outcome = (struct outcome){
		.interrupted = meta_flag(line, "interrupted"),
		.has_status = meta_has_number(line, "exit_status"),
		.status = (int)meta_number(line, "exit_status", UINT8_MAX),
		.elapsed_ns = meta_u64(line, "elapsed_ns"),
		.cpu_ns = meta_u64(line, "cpu_ns"),
	};
}

static void read_command(struct meta *line, struct run_info *info)
{
	const cJSON *argv = meta_array(line, "argv"), *word;

	cJSON_ArrayForEach(word, argv) {
		if (cJSON_IsString(word) && info->command.len < MAX_ARGUMENTS)
			*vec_add(&info->command) = xstrdup(word->valuestring);
		else
			line->bad = "argv";
	}
}

static void read_setting(struct meta *line, struct run_info *info)
{
	const char *name = meta_required(line, "name"), *value = meta_required(line, "value");

	if (!line->bad && info->settings.len < MAX_DETAILS)
		run_info_add_setting(info, name, value);
}

static void read_note(struct meta *line, struct run_info *info)
{
	const char *code = meta_required(line, "code"), *message = meta_required(line, "message");

	if (line->bad || info->notes.len >= MAX_DETAILS)
		return;
	notes_add(&info->notes, code, NULL, "%s", message);
	meta_cpus(line, "cpus", &vec_last(&info->notes)->cpus);
}

/* The header names each score, and a second line just before the end gives its value. */
static void read_score(struct meta *line, struct run_info *info)
{
	const char *name = meta_required(line, "name");
	const double value = meta_real(line, "value", NAN);
	const char *word_beside = meta_string(line, "word_beside");
	struct score_unit unit = { meta_flag(line, "seconds"), word_beside };
	size_t i = 0;

	while (i < info->scores.len && !streq(info->scores.at[i].name, name))
		i++;
	if (line->bad || i == MAX_SCORES)
		return;
	if (i == info->scores.len)
		*vec_add(&info->scores) =
			(struct score){ xstrdup(name), meta_string_copy(line, "pattern") };
	info->scores.at[i].found = isfinite(value);
	info->scores.at[i].value = value;
	snprintf(unit.word_beside, sizeof(unit.word_beside), "%s", word_beside ? word_beside : "");
	info->scores.at[i].unit = unit;
}

static void read_cell(struct meta *line, struct run_info *info)
{
	run_info_copy_cell(
		info,
		&(const struct bench_cell){
			(char *)meta_required(line, "row"), (char *)meta_required(line, "column"),
			(uint32_t)meta_number(line, "row_place", UINT32_MAX),
			(uint32_t)meta_number(line, "column_place", UINT32_MAX),
			(char *)meta_required(line, "command"), (char *)meta_string(line, "setup"),
			meta_u64(line, "batch_ns"), meta_flag(line, "plain_values") });
}

void recording_read_detail(struct meta *line, const char *type, struct run_info *info)
{
	static const struct {
		const char *type;
		void (*read)(struct meta *line, struct run_info *info);
	} details[] = {
		{ "command", read_command }, { "setting", read_setting }, { "note", read_note },
		{ "score", read_score },     { "bench", read_cell },
	};

	array_for_each(detail, details)
		if (streq(type, detail->type))
			detail->read(line, info);
}
