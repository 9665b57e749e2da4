#include "parse/recording/copy.h"

#include <cJSON.h>

#include "lib/human.h"
#include "parse/recording/bad_lines.h"
#include "parse/recording/checkpoint.h"
#include "parse/recording/redact.h"
#include "parse/recording/write.h"
#include "parse/sources/table.h"

/* The reader has parsed it before. */
static struct meta parse_line(struct substr line)
{
	return (struct meta){ mem_must(cJSON_ParseWithLength(line.at, line.len)) };
}

static void set_flag(struct meta *line, const char *key, bool set)
{
	cJSON_DeleteItemFromObjectCaseSensitive(line->json, key);
	meta_add_flag(line, key, set);
}

/* Frees the line. */
static void put_line(struct buf *out, struct copy *copy, const struct run_info *info,
		     struct meta *line)
{
	if (!copy->redacts || redact_json(line, &copy->pseudonyms, info))
		meta_put(out, line);
	else
		cJSON_Delete(line->json);
}

static void add_frame(struct copy *copy, const struct buf *text)
{
	const struct substr frame = frame_pack(&copy->writer, substr_of_buf(text));

	spool_add(&copy->frames, frame.at, frame.len);
}

static void put_lines(struct buf *out, struct copy *copy, const struct run_info *info,
		      struct substr lines)
{
	while (lines.len) {
		struct meta line = parse_line(substr_cut(&lines, '\n'));

		put_line(out, copy, info, &line);
	}
}

/* Leaves out the lines that can hold secrets. They are written from the run, which masks those. */
static void put_unless_masked(struct buf *out, struct substr lines)
{
	while (lines.len) {
		struct meta line = parse_line(substr_cut(&lines, '\n'));
		const char *type = meta_required(&line, "type");

		if (streq(type, "command") || streq(type, "bench"))
			cJSON_Delete(line.json);
		else
			meta_put(out, &line);
	}
}

static void put_run_line(struct buf *out, const struct run_info *info, struct substr *header)
{
	struct meta line = header->len ? parse_line(substr_cut(header, '\n')) : meta_new("run");

	if (!meta_has_number(&line, "format")) {
		meta_add_number(&line, "format", RECORDING_FORMAT);
		meta_add_u64(&line, "run_ns", info->id);
		meta_add_number(&line, "user_hz", info->user_hz);
	}
	cJSON_DeleteItemFromObjectCaseSensitive(line.json, "cmdline");
	meta_add_string(&line, "cmdline", info->cmdline);
	set_flag(&line, "trimmed", !run_is_whole(info));
	meta_put(out, &line);
}

static void put_part_note(struct buf *out, const struct run_info *info)
{
	struct notes notes = { 0 };

	notes_add(&notes, "part-of-run", NULL, "This was cut out of a run of %s, from %.2f s on.%s",
		  human_time((double)info->part.whole_ns).text,
		  (double)info->part.skipped_ns / NS_PER_SECOND,
		  info->command.len ? " A part has no score, and no time of the command." : "");
	recording_put_note(out, notes.at);
	notes_free(&notes);
}

static void add_header(struct copy *copy, const struct run_info *info)
{
	struct substr header = substr_of_buf(&copy->transcript.header);
	AUTO_BUF struct buf lines = { 0 }, text = { 0 };

	put_run_line(&lines, info, &header);
	recording_put_command(&lines, info);
	if (info->cell.column)
		recording_put_cell(&lines, &info->cell);
	put_unless_masked(&lines, header);
	if (info->part.is_cut)
		put_part_note(&lines, info);
	put_lines(&text, copy, info, substr_of_buf(&lines));
	add_frame(copy, &text);
}

static void put_data(struct buf *out, struct copy *copy, const char *source, struct substr lines)
{
	AUTO_BUF struct buf redacted = { 0 };

	if (copy->redacts) {
		redact_data(&redacted, &copy->pseudonyms, source, lines);
		lines = substr_of_buf(&redacted);
	}
	if (lines.len)
		recording_put_data(out, source, lines);
}

static void put_latest(struct buf *out, struct copy *copy)
{
	const struct checkpoint *latest = copy->transcript.latest;

	for (size_t i = 0; i < latest->by_source.len; i++) {
		AUTO_FREE char *source = xasprintf(LATEST_PREFIX "%s", source_parsers[i]->name);
		AUTO_BUF struct buf lines = { 0 };

		latest_lines_put(&lines, &latest->by_source.at[i]);
		put_data(out, copy, source, substr_of_buf(&lines));
	}
}

/* `begins_part`: the latest lines then stand in for those of changes. */
static bool is_copied(const struct copy *copy, const char *source, bool begins_part)
{
	if (begins_part && substr_starts(substr_of(source), LATEST_PREFIX))
		return false;
	list_for_each(parser, source_parsers)
		if (streq(parser->name, source))
			return !(begins_part && parser->keep_line) &&
			       !(parser->needs_header && !copy->transcript.header.len);
	return true;
}

void copy_sample(struct copy *copy, const struct run_info *info, const struct sample *sample)
{
	const bool begins_part = !copy->in_run && info->part.skipped_ns;
	struct meta line = parse_line(substr_of_buf(&copy->transcript.sample_line));
	AUTO_BUF struct buf index = { 0 }, text = { 0 };

	if (!copy->in_run) {
		add_header(copy, info);
	} else if (sample->is_checkpoint) {
		recording_put_index_line(&index, info->id, &sample->clocks);
		add_frame(copy, &index);
	}
	copy->in_run = true;

	set_flag(&line, "checkpoint", sample->is_checkpoint || begins_part);
	set_flag(&line, "follows_loss", sample->follows_damage);
	cJSON_DeleteItemFromObjectCaseSensitive(line.json, "lacking");
	bad_lines_add_key(&line, sample);
	put_line(&text, copy, info, &line);
	vec_for_each(data, &copy->transcript.data)
		if (is_copied(copy, data->source, begins_part))
			put_data(&text, copy, data->source, substr_of_buf(&data->lines));
	if (begins_part)
		put_latest(&text, copy);
	add_frame(copy, &text);
}

/* The copy has no damage of its own that a reader would note. */
static void put_damage_notes(struct buf *out, const struct run_info *info)
{
	vec_for_each(note, &info->notes) {
		AUTO_FREE char *message = xasprintf("Of the original: %s", note->message);

		if (note->is_of_damage)
			recording_put_note(out, &(struct note){ note->code, message });
	}
}

void copy_end_run(struct copy *copy, const struct run_info *info)
{
	AUTO_BUF struct buf lines = { 0 }, text = { 0 };

	copy->in_run = false;
	put_damage_notes(&lines, info);
	put_unless_masked(&lines, substr_of_buf(&copy->transcript.ending));
	/* A part is whole, even if its recorder is still running. */
	if (!copy->transcript.has_end && info->part.is_cut)
		recording_put_end(&lines, info->id, &info->outcome);
	put_lines(&text, copy, info, substr_of_buf(&lines));
	if (text.len)
		add_frame(copy, &text);
}

void copy_free(struct copy *copy)
{
	transcript_free(&copy->transcript);
	spool_free(&copy->frames);
	pseudonyms_free(&copy->pseudonyms);
	frame_writer_free(&copy->writer);
}
