#include "parse/recording/write.h"

#include <cJSON.h>

#include "lib/human.h"
#include "parse/sources/table.h"

/* An argument is at most 128 KiB and escaping makes it six times that, within MAX_LINE. */
#define COMMAND_BYTES_A_LINE ((size_t)32 << 10)
#define MOST_COMMAND_BYTES (MAX_DETAIL_BYTES / 2)

static void put_run(struct buf *out, const struct run_info *info)
{
	struct meta line = meta_new("run");

	meta_add_number(&line, "format", RECORDING_FORMAT);
	meta_add_u64(&line, "run_ns", info->id);
	meta_add_string(&line, "writer", PACKAGE_STRING);
	meta_add_string(&line, "hostname", info->hostname);
	meta_add_string(&line, "kernel", info->kernel);
	meta_add_string(&line, "arch", info->arch);
	meta_add_string(&line, "kernel_build", info->kernel_build);
	meta_add_string(&line, "cmdline", info->cmdline);
	meta_add_string(&line, "boot_id", info->boot_id);
	meta_add_number(&line, "hz", info->hz);
	meta_add_number(&line, "user_hz", info->user_hz);
	meta_add_u64(&line, "interval_ns", info->interval_ns);
	if (info->keep_ns)
		meta_add_u64(&line, "keep_ns", info->keep_ns);
	if (info->pid)
		meta_add_number(&line, "pid", info->pid);
	if (info->clock)
		meta_add_string(&line, "clock", clock_kind_names[info->clock]);
	list_for_each(source, source_parsers)
		if (source->add_run_keys)
			source->add_run_keys(info, &line);
	meta_put(out, &line);
}

void recording_put_command(struct buf *out, const struct run_info *info)
{
	const size_t start = out->len;
	size_t first = 0;

	for (size_t end = 0; first < info->command.len && out->len - start < MOST_COMMAND_BYTES;
	     first = end) {
		struct meta line = meta_new("command");

		for (size_t bytes = 0; end < info->command.len && bytes < COMMAND_BYTES_A_LINE;
		     end++)
			bytes += strlen(info->command.at[end]) + 1;
		meta_add_strings(&line, "argv", info->command.at + first, end - first);
		meta_put(out, &line);
	}
	if (first < info->command.len) {
		AUTO_FREE char *rest = xasprintf("[%zu more words]", info->command.len - first);
		struct meta line = meta_new("command");

		meta_add_strings(&line, "argv", &rest, 1);
		meta_put(out, &line);
	}
}

void recording_put_scores(struct buf *out, const struct scores *scores)
{
	vec_for_each(score, scores) {
		struct meta line = meta_new("score");

		meta_add_string(&line, "name", score->name);
		meta_add_string(&line, "pattern", score->pattern);
		if (score->found) {
			meta_add_real(&line, "value", score->value);
			meta_add_flag(&line, "seconds", score->unit.is_seconds);
			meta_add_string(&line, "word_beside", score->unit.word_beside);
		}
		meta_put(out, &line);
	}
}

void recording_put_cell(struct buf *out, const struct bench_cell *cell)
{
	struct meta line = meta_new("bench");

	meta_add_string(&line, "row", cell->row);
	meta_add_string(&line, "column", cell->column);
	meta_add_number(&line, "row_place", cell->row_place);
	meta_add_number(&line, "column_place", cell->column_place);
	meta_add_string(&line, "command", cell->command);
	meta_add_string(&line, "setup", cell->setup);
	meta_add_u64(&line, "batch_ns", cell->batch);
	meta_add_flag(&line, "plain_values", cell->has_plain_values);
	meta_put(out, &line);
}

void recording_put_note(struct buf *out, const struct note *note)
{
	struct meta line = meta_new("note");

	meta_add_string(&line, "code", note->code);
	meta_add_cpus(&line, "cpus", &note->cpus);
	meta_add_string(&line, "message", note->message);
	meta_put(out, &line);
}

void recording_put_header(struct buf *out, const struct run_info *info)
{
	put_run(out, info);
	recording_put_command(out, info);
	recording_put_scores(out, &info->scores);
	if (info->cell.column)
		recording_put_cell(out, &info->cell);
	vec_for_each(setting, &info->settings) {
		struct meta line = meta_new("setting");

		meta_add_string(&line, "name", setting->name);
		meta_add_string(&line, "value", setting->value);
		meta_put(out, &line);
	}
	list_for_each(source, source_parsers)
		if (source->put_header_lines)
			source->put_header_lines(info, out);
	vec_for_each(note, &info->notes)
		recording_put_note(out, note);
}

void recording_put_sample(struct buf *out, uint64_t run_id, const struct sample *sample)
{
	struct meta line = meta_new("sample");

	meta_add_u64(&line, "run_ns", run_id);
	meta_add_u64(&line, "monotonic_ns", sample->clocks.ns[CLOCK_KIND_MONOTONIC]);
	meta_add_u64(&line, "boottime_ns", sample->clocks.ns[CLOCK_KIND_BOOTTIME]);
	meta_add_u64(&line, "wall_ns", sample->clocks.ns[CLOCK_KIND_WALL]);
	meta_add_u64(&line, "clock_error_ns", sample->clocks.error_ns);
	meta_add_u64(&line, "read_ns", sample->clocks.read_ns);
	meta_add_flag(&line, "checkpoint", sample->is_checkpoint);
	meta_add_flag(&line, "follows_loss", sample->follows_damage);
	list_for_each(source, source_parsers)
		if (source->add_sample_keys)
			source->add_sample_keys(sample, &line);
	meta_put(out, &line);
}

void recording_put_index_line(struct buf *out, uint64_t run_id, const struct clocks *clocks)
{
	struct meta line = meta_new("checkpoint");

	meta_add_u64(&line, "run_ns", run_id);
	meta_add_u64(&line, "monotonic_ns", clocks->ns[CLOCK_KIND_MONOTONIC]);
	meta_add_u64(&line, "wall_ns", clocks->ns[CLOCK_KIND_WALL]);
	meta_put(out, &line);
}

static struct meta take_run_line(struct substr *header)
{
	const struct substr line = substr_cut(header, '\n');

	return (struct meta){ mem_must(cJSON_ParseWithLength(line.at, line.len)) };
}

void recording_put_start_line(struct buf *out, struct substr header)
{
	struct meta run = take_run_line(&header), line = meta_new("start");

	meta_add_u64(&line, "run_ns", meta_u64(&run, "run_ns"));
	meta_put(out, &line);
	cJSON_Delete(run.json);
}

void recording_put_trimmed_header(struct buf *out, struct substr header, const char *why)
{
	struct meta run = take_run_line(&header);
	const bool was_trimmed = meta_flag(&run, "trimmed");
	struct notes notes = { 0 };

	if (why)
		notes_add(&notes, "trimmed", NULL, "The run began earlier: %s.", why);
	else
		notes_add(&notes, "trimmed", NULL,
			  "The run began earlier: its recorder keeps only the last %s or so.",
			  human_time((double)meta_u64(&run, "keep_ns")).text);
	meta_add_flag(&run, "trimmed", !was_trimmed);
	meta_put(out, &run);
	buf_add(out, header.at, header.len);
	if (!was_trimmed)
		recording_put_note(out, notes.at);
	notes_free(&notes);
}

void recording_put_data(struct buf *out, const char *source, struct substr data)
{
	struct meta line = meta_new("data");

	meta_add_string(&line, "source", source);
	meta_add_number(&line, "length", data.len);
	meta_put(out, &line);
	buf_add(out, data.at, data.len);
}

void recording_put_end(struct buf *out, uint64_t run_id, const struct outcome *outcome)
{
	struct meta line = meta_new("end");

	meta_add_u64(&line, "run_ns", run_id);
	meta_add_flag(&line, "interrupted", outcome->interrupted);
	if (outcome->has_status) {
		meta_add_number(&line, "exit_status", (uint64_t)outcome->status);
		meta_add_u64(&line, "elapsed_ns", outcome->elapsed_ns);
		meta_add_u64(&line, "cpu_ns", outcome->cpu_ns);
	}
	meta_put(out, &line);
}
