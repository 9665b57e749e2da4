#include "parse/recording_read.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>

#include "parse/frames.h"
#include "parse/recording_lines.h"
#include "parse/recording_write.h"
#include "parse/sources/table.h"

#define NOT_A_RECORDING "compressed data that is not a schedstats recording: unpack it first"

struct decoder {
	struct frame_sink frames;
	const char *name;
	struct sample_sink *sink;
	struct source_input in; /* its run is the latest, or NULL before the first */
	bool in_run;		/* it has not ended, and nothing of it has been lost */
	bool in_sample;
	bool damaged; /* ever */
	uint64_t line;
	struct buf partial; /* a line whose end is in the next piece */

	const struct source_parser *source; /* of the data being read; NULL to skip it */
	uint64_t data_left;
};

static int fail_here(const struct decoder *decoder, struct error *err)
{
	return error_wrap(err, "%s:%" PRIu64, decoder->name, decoder->line);
}

static int deliver_sample(struct decoder *decoder, struct error *err)
{
	if (!decoder->in_sample)
		return 0;
	decoder->in_sample = false;
	list_for_each(source, source_parsers)
		if (source->end_sample && source->end_sample(&decoder->in, err) < 0)
			return error_wrap(err, "%s", decoder->in.sample->where);
	return decoder->sink->sample(decoder->sink, decoder->in.sample, err);
}

static void end_unfinished_run(struct decoder *decoder)
{
	if (!decoder->in_run)
		return;
	decoder->in_run = false;
	decoder->in.info->truncated = true;
	notes_add(&decoder->in.info->notes, "truncated", NULL,
		  "The run has no end: its recorder was killed or is still running. It is read up "
		  "to its last sample.");
}

static int begin_run(struct decoder *decoder, struct meta *meta, struct error *err)
{
	struct sample_sink *sink = decoder->sink;
	const uint64_t format = meta_number(meta, "format", UINT32_MAX);

	if (format != RECORDING_FORMAT) {
		error_format(
			err, "recording format %" PRIu64 " is %s than this schedstats reads (%d)",
			format, format > RECORDING_FORMAT ? "newer" : "older", RECORDING_FORMAT);
		return fail_here(decoder, err);
	}
	end_unfinished_run(decoder);
	decoder->in.info = sink->begin(sink, INPUT_RECORDING, decoder->name, err);
	if (!decoder->in.info)
		return -1;
	if (decoder->damaged)
		notes_add(&decoder->in.info->notes, "truncated", NULL,
			  "The file is damaged before this run, which is whole. An earlier run is "
			  "cut short or lost.");
	decoder->in_run = true;
	decoder->in.past_header = false;
	recording_read_run(meta, decoder->in.info);
	return 0;
}

static void begin_sample(struct decoder *decoder, struct meta *meta)
{
	struct sample *sample = decoder->in.sample;

	sample_clear(sample);

	snprintf(sample->where, sizeof(sample->where), "%.200s:%" PRIu64, decoder->name,
		 decoder->line);
	recording_read_clocks(meta, &sample->clocks);
	decoder->in_sample = decoder->in.past_header = true;
}

static void begin_data(struct decoder *decoder, struct meta *meta)
{
	const char *name = meta_string(meta, "source");

	decoder->data_left = meta_number(meta, "length", UINT64_C(1) << 53);
	decoder->source = NULL;
	list_for_each(source, source_parsers)
		if (decoder->in_sample && name && streq(name, source->name))
			decoder->source = source;
	if (decoder->source && decoder->source->begin_data)
		decoder->source->begin_data(&decoder->in);
}

static int take_object(struct decoder *decoder, struct meta *meta, const char *type,
		       struct error *err)
{
	const bool is_run = streq(type, "run"), is_sample = streq(type, "sample"),
		   is_end = streq(type, "end");

	if ((is_run || is_sample || is_end) && deliver_sample(decoder, err) < 0)
		return -1;
	if (is_run && begin_run(decoder, meta, err) < 0)
		return -1;
	if (streq(type, "data")) {
		begin_data(decoder, meta);
		return 0;
	}
	if (!decoder->in_run)
		return 0;

	if (is_sample)
		begin_sample(decoder, meta);
	else if (is_end)
		recording_read_end(meta, decoder->in.info);
	else
		recording_read_detail(meta, type, decoder->in.info);
	list_for_each(source, source_parsers)
		if (source->read_keys)
			source->read_keys(&decoder->in, type, meta);
	decoder->in_run = !is_end;
	return 0;
}

static int take_json_line(struct decoder *decoder, struct substr line, struct error *err)
{
	cJSON *json = cJSON_ParseWithLength(line.at, line.len);
	struct meta meta = { .json = json };
	const char *type = meta_string(&meta, "type");
	int status;

	if (!type || (!decoder->in.info && !decoder->damaged && !streq(type, "run"))) {
		error_format(err,
			     decoder->in.info ? "not a JSON line with a type" : NOT_A_RECORDING);
		status = fail_here(decoder, err);
	} else {
		status = take_object(decoder, &meta, type, err);
		if (status == 0 && meta.bad) {
			error_format(err, "the '%s' line has a bad or missing '%s'", type,
				     meta.bad);
			status = fail_here(decoder, err);
		}
	}
	cJSON_Delete(json);
	return status;
}

static int take_text(struct frame_sink *frames, struct substr text, struct error *err)
{
	struct decoder *decoder = (struct decoder *)frames;

	while (text.len) {
		const bool is_data = decoder->data_left;
		const size_t limit = is_data ? (size_t)MIN(text.len, decoder->data_left) : text.len;
		const char *newline = memchr(text.at, '\n', limit);
		struct substr line = { text.at, newline ? (size_t)(newline - text.at) : limit };

		text = substr_from(text, line.len + !!newline);
		decoder->data_left -= is_data ? line.len + !!newline : 0;
		if (decoder->partial.len + line.len > MAX_LINE)
			return error_set(err, "%s:%" PRIu64 ": %s", decoder->name,
					 decoder->line + 1, LONG_LINE_MESSAGE);
		if (!newline || decoder->partial.len) {
			buf_add(&decoder->partial, line.at, line.len);
			if (!newline && (!is_data || decoder->data_left))
				continue;
			line = (struct substr){ buf_str(&decoder->partial), decoder->partial.len };
			decoder->partial.len = 0;
		}
		decoder->line++;
		if (is_data && decoder->source &&
		    decoder->source->read_line(&decoder->in, line, err) < 0)
			return fail_here(decoder, err);
		if (!is_data && line.len && take_json_line(decoder, line, err) < 0)
			return -1;
	}
	return 0;
}

static int end_frame(struct frame_sink *frames, uint64_t offset, struct error *err)
{
	struct decoder *decoder = (struct decoder *)frames;

	(void)offset;
	if (decoder->data_left || decoder->partial.len) {
		error_format(err, decoder->in.info ? "the frame ends amid a line or its data"
						   : NOT_A_RECORDING);
		decoder->line++;
		return fail_here(decoder, err);
	}
	return deliver_sample(decoder, err);
}

static void take_damage(struct frame_sink *frames, uint64_t offset)
{
	struct decoder *decoder = (struct decoder *)frames;

	decoder->damaged = true;
	if (!decoder->in.info)
		return;
	decoder->in.info->truncated |= decoder->in_run;
	notes_add(&decoder->in.info->notes, "truncated", NULL,
		  "The file is cut short or damaged at byte %" PRIu64 "%s.", offset,
		  decoder->in_run ? "; the run is read up to its last whole sample"
				  : ", after this run");
	decoder->in_run = false;
}

struct decoder *decoder_new(const char *name, const struct reader *reader)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	*decoder = (struct decoder){
		.frames = { take_text, end_frame, take_damage },
		.name = name,
		.sink = reader->sink,
		.in = { NULL, reader->sample, reader->spans, reader->layout },
	};
	return decoder;
}

int decoder_frame(struct decoder *decoder, struct substr text, struct error *err)
{
	return take_text(&decoder->frames, text, err) < 0 ? -1
							  : end_frame(&decoder->frames, 0, err);
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	buf_free(&decoder->partial);
	free(decoder);
}

int recording_read(struct stream *stream, const struct reader *reader, struct error *err)
{
	struct decoder *decoder = decoder_new(stream->name, reader);
	int status = frames_read(stream, &decoder->frames, err);

	if (status == 0 && !decoder->in.info)
		status = error_set(err, "%s:1: the recording is cut short or damaged in its header",
				   stream->name);
	if (status == 0)
		end_unfinished_run(decoder);
	decoder_free(decoder);
	return status;
}

struct frame_scan {
	struct frame_sink frames;
	bool is_recording;
	uint64_t good_length;
};

static int scan_text(struct frame_sink *frames, struct substr text, struct error *err)
{
	struct frame_scan *scan = (struct frame_scan *)frames;

	(void)err;
	if (!scan->good_length)
		scan->is_recording |= substr_starts(text, "{\"type\":\"run\",");
	return 0;
}

static int scan_end(struct frame_sink *frames, uint64_t offset, struct error *err)
{
	(void)err;
	((struct frame_scan *)frames)->good_length = offset;
	return 0;
}

static void scan_damage(struct frame_sink *frames, uint64_t offset)
{
	(void)frames;
	(void)offset;
}

int recording_good_length(struct stream *stream, uint64_t *length, struct error *err)
{
	struct frame_scan scan = { .frames = { scan_text, scan_end, scan_damage } };

	if (stream_fill(stream, strlen(FRAME_MAGIC), err) < 0)
		return -1;
	scan.is_recording = !stream_peek(stream).len;
	if (substr_starts(stream_peek(stream), FRAME_MAGIC) &&
	    frames_read(stream, &scan.frames, err) < 0)
		return -1;
	*length = scan.good_length;
	return scan.is_recording ? 0 : error_set(err, "%s: not a recording", stream->name);
}
