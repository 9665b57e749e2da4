#include "parse/recording/read.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>

#include "lib/human.h"
#include "parse/recording/bad_lines.h"
#include "parse/recording/early_snapshot.h"
#include "parse/recording/frames.h"
#include "parse/recording/lines.h"
#include "parse/recording/range_filter.h"
#include "parse/recording/secrets.h"
#include "parse/recording/transcript.h"
#include "parse/recording/write.h"
#include "parse/sources/schedstat.h"
#include "parse/sources/table.h"

#define NOT_A_RECORDING "compressed data that is not a schedstats recording: unpack it first"

/* Only alpha has another. */
#define USUAL_USER_HZ 100

struct damage {
	uint64_t places, bytes;
	uint64_t first_offset;
};

struct decoder {
	struct frame_sink frames;
	const char *name;
	struct sample_sink *sink;
	struct transcript *transcript; /* or NULL */
	struct source_input in;	       /* its run is the latest, or NULL before the first */
	bool in_run;		       /* it has not ended */
	bool in_sample, sample_has_data;
	bool is_from_file; /* and not from the recorder, which gives the unwritten samples too */
	bool lacks_header; /* the run's was lost */
	struct clocks last_clocks; /* of the run's latest sample */

	bool damaged; /* ever */
	struct damage
		pending; /* since the last line that was used; it is not yet known whose it is */
	struct damage within; /* the run went on after it */

	struct bad_lines bad;
	bool sample_is_bad;    /* the present one, which is to be left out */
	bool left_sample_out;  /* since the last that was used */
	bool may_have_ended;   /* the present one, at a bad line that may have begun the next */
	uint64_t good_samples; /* of the run */

	uint64_t line;
	bool uses_line;	    /* the latest JSON line was of the present run */
	struct buf partial; /* a line whose end is in the next piece */

	const struct source_parser *source; /* of the data being read; NULL to skip it */
	struct latest_lines *kept;	    /* where its lines go, if they are only to be kept */
	uint64_t data_left;
	struct span_translation translation;
	bool uses_latest;	    /* the sample's latest lines stand in for those of changes */
	struct range_filter filter; /* its range is NULL if every sample is wanted */
};

static int fail_here(const struct decoder *decoder, struct error *err)
{
	return error_wrap(err, "%s:%" PRIu64, decoder->name, decoder->line);
}

static int skip_line(struct decoder *decoder, size_t len, struct error *err)
{
	fail_here(decoder, err);
	return bad_lines_add(&decoder->bad, len, err);
}

/* In a run's first sample, it is the kernel's format that we cannot read. `err` says where. */
static int spoil_sample(struct decoder *decoder, struct error *err)
{
	if (!decoder->good_samples)
		return -1;
	decoder->sample_is_bad = true;
	decoder->source = NULL;
	return bad_lines_add(&decoder->bad, 0, err);
}

static int end_sample(struct decoder *decoder, struct error *err)
{
	list_for_each(source, source_parsers) {
		if (decoder->sample_is_bad || !source->end_sample ||
		    source->end_sample(&decoder->in, err) == 0)
			continue;
		error_prepend(err, "%s", decoder->in.sample->where);
		if (spoil_sample(decoder, err) < 0)
			return -1;
	}
	decoder->left_sample_out = decoder->sample_is_bad;
	decoder->bad.samples += decoder->sample_is_bad;
	decoder->good_samples += !decoder->sample_is_bad;
	return 0;
}

static bool is_after_range(const struct decoder *decoder)
{
	return decoder->filter.range && decoder->filter.place == RANGE_AFTER;
}

/* `next` has the clocks of the sample after it, or is NULL. */
static int deliver_sample(struct decoder *decoder, const struct clocks *next, struct error *err)
{
	int wanted = decoder->in_sample && !is_after_range(decoder);

	decoder->in_sample = false;
	if (wanted && end_sample(decoder, err) < 0)
		return -1;
	wanted = wanted && !decoder->sample_is_bad;
	if (wanted && decoder->filter.range)
		wanted = range_filter_take(&decoder->filter, &decoder->in, next, err);
	return wanted <= 0 ? wanted : decoder->sink->sample(decoder->sink, decoder->in.sample, err);
}

static void note_damage_within(struct decoder *decoder)
{
	const struct damage *damage = &decoder->within;
	AUTO_BUF struct buf where = { 0 };

	if (!damage->places)
		return;
	if (damage->places > 1)
		buf_printf(&where, "in %" PRIu64 " places, the first ", damage->places);
	notes_add(&decoder->in.info->notes, "truncated", NULL,
		  "The file is damaged %sat byte %" PRIu64
		  ": %s byte%s skipped, and the samples after them read. %s",
		  buf_str(&where), damage->first_offset, human_count(damage->bytes).text,
		  damage->bytes == 1 ? " was" : "s were",
		  decoder->lacks_header
			  ? "The run's header is lost, with its command, settings and events."
		  : decoder->in.info->truncated ? "The run's first or last sample is lost."
						: "The counters are cumulative, so totals are "
						  "whole; an interval spans each gap.");
	vec_last(&decoder->in.info->notes)->is_of_damage = true;
	decoder->within = (struct damage){ 0 };
}

/* The damage just passed was within the run. */
static void resume_run(struct decoder *decoder)
{
	struct damage *within = &decoder->within;

	if (!within->places)
		within->first_offset = decoder->pending.first_offset;
	within->places += decoder->pending.places;
	within->bytes += decoder->pending.bytes;
	decoder->pending = (struct damage){ 0 };
}

/* For a run that another follows, or the end of the input. */
static void leave_run(struct decoder *decoder)
{
	struct run_info *info = decoder->in.info;

	bad_lines_end_run(&decoder->bad, info);
	if (!info)
		return;
	info->truncated |= decoder->in_run || decoder->left_sample_out;
	note_damage_within(decoder);
	if (decoder->pending.places) {
		notes_add(&info->notes, "truncated", NULL,
			  "The file is cut short or damaged at byte %" PRIu64 "%s.",
			  decoder->pending.first_offset,
			  decoder->in_run ? "; the run is read up to its last whole sample"
					  : ", after this run");
		vec_last(&info->notes)->is_of_damage = true;
	} else if (decoder->in_run) {
		notes_add(&info->notes, "truncated", NULL,
			  "The run has no end: its recorder was killed or is still running. It is "
			  "read up to its last sample.");
	}
	decoder->in_run = false;
}

static int enter_run(struct decoder *decoder, bool lacks_header, struct error *err)
{
	leave_run(decoder);
	decoder->in.info = decoder->sink->begin(decoder->sink, INPUT_RECORDING, decoder->name, err);
	decoder->in_run = true;
	decoder->lacks_header = lacks_header;
	decoder->in.past_header = decoder->left_sample_out = false;
	decoder->good_samples = 0;
	range_filter_begin_run(&decoder->filter);
	if (decoder->transcript)
		transcript_begin_run(decoder->transcript);
	return decoder->in.info ? 0 : -1;
}

/*
 * True if a line that follows damage is of the run that came before it. The first release wrote no
 * run_ns: then a later clock of the same boot must do.
 */
static bool continues_run(const struct decoder *decoder, struct meta *line, bool is_sample)
{
	const struct clocks *last = &decoder->last_clocks;
	const uint64_t id = meta_u64(line, "run_ns");
	struct clocks now;
	int64_t boot_shift;

	if (!decoder->in_run || id || decoder->in.info->id)
		return decoder->in_run && id == decoder->in.info->id;
	if (!is_sample || !decoder->in.past_header)
		return true;
	recording_read_clocks(line, &now);
	boot_shift = (int64_t)(now.ns[CLOCK_KIND_WALL] - now.ns[CLOCK_KIND_BOOTTIME] -
			       last->ns[CLOCK_KIND_WALL] + last->ns[CLOCK_KIND_BOOTTIME]);
	return now.ns[CLOCK_KIND_MONOTONIC] > last->ns[CLOCK_KIND_MONOTONIC] &&
	       boot_shift / (int64_t)NS_PER_SECOND == 0;
}

static bool repeats_samples(const struct decoder *decoder, struct meta *line)
{
	return decoder->in_run && decoder->in.past_header && decoder->in.info->id &&
	       meta_u64(line, "run_ns") == decoder->in.info->id &&
	       meta_u64(line, "monotonic_ns") <= decoder->last_clocks.ns[CLOCK_KIND_MONOTONIC];
}

/* For the first sample or end line after damage. */
static int resume(struct decoder *decoder, struct meta *line, bool is_sample, struct error *err)
{
	if (continues_run(decoder, line, is_sample)) {
		decoder->in.info->truncated |= !is_sample || !decoder->in.past_header;
	} else if (is_sample) {
		if (enter_run(decoder, true, err) < 0)
			return -1;
		decoder->in.info->id = meta_u64(line, "run_ns");
		decoder->in.info->user_hz = USUAL_USER_HZ;
		decoder->in.info->truncated = true;
	} else {
		leave_run(decoder);
		decoder->pending = (struct damage){ 0 };
		return 0;
	}
	resume_run(decoder);
	return 0;
}

static int begin_run(struct decoder *decoder, struct meta *meta, struct error *err)
{
	const uint64_t format = meta_number(meta, "format", UINT32_MAX);

	if (format != RECORDING_FORMAT) {
		error_format(
			err, "recording format %" PRIu64 " is %s than this schedstats reads (%d)",
			format, format > RECORDING_FORMAT ? "newer" : "older", RECORDING_FORMAT);
		return fail_here(decoder, err);
	}
	if (enter_run(decoder, false, err) < 0)
		return -1;
	decoder->pending = (struct damage){ 0 };
	if (decoder->damaged) {
		notes_add(&decoder->in.info->notes, "truncated", NULL,
			  "The file is damaged before this run. Part or all of an earlier run is "
			  "lost.");
		vec_last(&decoder->in.info->notes)->is_of_damage = true;
	}
	recording_read_run(meta, decoder->in.info);
	return 0;
}

static bool is_before_range(const struct decoder *decoder)
{
	return decoder->filter.range && decoder->filter.place <= RANGE_BEFORE;
}

static void begin_sample(struct decoder *decoder, struct meta *meta, bool follows_damage)
{
	struct sample *sample = decoder->in.sample;

	sample_clear(sample);
	if (!decoder->in.past_header)
		run_mask_secrets(decoder->in.info);
	snprintf(sample->where, sizeof(sample->where), "%.200s:%" PRIu64, decoder->name,
		 decoder->line);
	recording_read_clocks(meta, &sample->clocks);
	decoder->sample_is_bad = decoder->may_have_ended = false;
	sample->lacking_sources = decoder->left_sample_out ? UINT32_MAX : 0;
	bad_lines_read_key(meta, sample);
	sample->follows_damage = follows_damage || decoder->left_sample_out ||
				 (meta_flag(meta, "follows_loss") && decoder->is_from_file);
	sample->file_bytes = decoder->frames.file_bytes;
	sample->is_checkpoint = meta_flag(meta, "checkpoint");
	sample->is_first = !decoder->in.past_header && !sample->is_checkpoint && !follows_damage;
	decoder->uses_latest =
		sample->is_checkpoint &&
		(sample->follows_damage || !decoder->in.past_header || is_before_range(decoder));
	sample->lists_all_members = decoder->uses_latest;
	if (decoder->uses_latest)
		checkpoint_free(&decoder->filter.latest);
	if (!meta->bad)
		decoder->last_clocks = sample->clocks;
	decoder->in_sample = decoder->in.past_header = true;
	decoder->sample_has_data = false;
}

static const struct source_parser *find_source(const struct decoder *decoder, struct substr name,
					       bool is_latest)
{
	if (!decoder->in_sample || decoder->sample_is_bad || is_after_range(decoder))
		return NULL;
	list_for_each(source, source_parsers)
		if (substr_is(name, source->name) &&
		    !(source->needs_header && decoder->lacks_header) &&
		    is_latest == (source->keep_line && decoder->uses_latest))
			return source;
	return NULL;
}

static void begin_data(struct decoder *decoder, struct meta *meta)
{
	const char *text = meta_string(meta, "source");
	struct substr name = substr_of(text ? text : "");
	const bool is_latest = substr_skip(&name, LATEST_PREFIX);
	const struct source_parser *source = find_source(decoder, name, is_latest);

	decoder->data_left = meta_number(meta, "length", UINT64_C(1) << 53);
	decoder->source = source;
	decoder->sample_has_data = true;
	decoder->kept = NULL;
	if (source && source->keep_line && is_before_range(decoder))
		decoder->kept = checkpoint_begin_data(&decoder->filter.latest, source);
	else if (source && source->begin_data)
		source->begin_data(&decoder->in);
}

/* A source that every sample has, after a bad line, shows that this line began a sample. */
static int end_at_bad_line(struct decoder *decoder, struct meta *data, struct error *err)
{
	const char *name = meta_string(data, "source");
	const struct source_parser *source =
		find_source(decoder, substr_of(name ? name : ""), false);
	const bool has_ended = decoder->may_have_ended && source && source->needs_every_line;

	decoder->may_have_ended = false;
	if (!has_ended)
		return 0;
	if (deliver_sample(decoder, NULL, err) < 0)
		return -1;
	decoder->left_sample_out = true;
	decoder->bad.samples++;
	return 0;
}

static int take_object(struct decoder *decoder, struct meta *meta, const char *type,
		       struct error *err)
{
	const bool is_run = streq(type, "run"), is_sample = streq(type, "sample"),
		   is_end = streq(type, "end");
	const bool follows_damage = decoder->pending.places;
	struct clocks next;

	decoder->uses_line = false;
	if (is_sample && decoder->filter.range)
		recording_read_clocks(meta, &next);
	if ((is_run || is_sample || is_end) &&
	    deliver_sample(decoder, is_sample ? &next : NULL, err) < 0)
		return -1;
	/* A trim in place that was cut short leaves samples that have been read. */
	if (follows_damage && is_sample && repeats_samples(decoder, meta))
		return 0;
	if (is_run && begin_run(decoder, meta, err) < 0)
		return -1;
	if (follows_damage && (is_sample || is_end) && resume(decoder, meta, is_sample, err) < 0)
		return -1;
	if (streq(type, "data") && end_at_bad_line(decoder, meta, err) < 0)
		return -1;
	if (streq(type, "data")) {
		begin_data(decoder, meta);
		return 0;
	}
	if (!decoder->in_run || (decoder->in.past_header && streq(type, "command")))
		return 0;

	decoder->uses_line = true;
	if (is_sample)
		begin_sample(decoder, meta, follows_damage);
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

static bool is_detail(const char *type)
{
	static const char *const types[] = { "run",   "command", "setting", "note",
					     "event", "score",	 "bench" };

	array_for_each(detail, types)
		if (streq(type, *detail))
			return true;
	return false;
}

static int count_detail(struct decoder *decoder, size_t len, struct error *err)
{
	decoder->in.info->detail_bytes += len;
	if (decoder->in.info->detail_bytes <= MAX_DETAIL_BYTES)
		return 0;
	error_format(err, "a run's command, settings and notes pass the limit of %u MiB",
		     (unsigned)(MAX_DETAIL_BYTES / MIB));
	return fail_here(decoder, err);
}

/* `type` is NULL if it is no JSON line, and so may have held anything. */
static int take_bad_object(struct decoder *decoder, const char *type, size_t len, struct error *err)
{
	/* These say how the rest of the run is to be read. */
	if (!decoder->in.info || (type && (streq(type, "run") || streq(type, "event"))))
		return fail_here(decoder, err);
	if (type && streq(type, "sample") && decoder->in_sample) {
		fail_here(decoder, err);
		return spoil_sample(decoder, err);
	}
	if (decoder->in_sample && (!type || streq(type, "data")))
		decoder->in.sample->lacking_sources = UINT32_MAX;
	decoder->may_have_ended = !type && decoder->in_sample && decoder->sample_has_data;
	decoder->in.info->truncated |= type && streq(type, "end");
	return skip_line(decoder, len, err);
}

/* It takes even a bad data line, or that line's data would pass for the data before it. */
static int transcribe(struct decoder *decoder, struct meta *meta, const char *type,
		      struct substr line, struct error *err)
{
	if (!streq(type, "data") && (meta->bad || !decoder->uses_line))
		return 0;
	return transcript_add_json(decoder->transcript, type, meta_string(meta, "source"), line,
				   err) < 0
		       ? fail_here(decoder, err)
		       : 0;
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
		status = take_bad_object(decoder, NULL, line.len, err);
	} else {
		status = take_object(decoder, &meta, type, err);
		if (status == 0 && meta.bad) {
			error_format(err, "the '%.20s' line has a bad or missing '%s'", type,
				     meta.bad);
			status = take_bad_object(decoder, type, line.len, err);
		}
		if (status == 0 && decoder->transcript)
			status = transcribe(decoder, &meta, type, line, err);
		if (status == 0 && decoder->in_run && is_detail(type))
			status = count_detail(decoder, line.len, err);
	}
	cJSON_Delete(json);
	return status;
}

static int transcribe_data(struct decoder *decoder, struct substr line, struct error *err)
{
	return decoder->transcript && transcript_add_data(decoder->transcript, line, err) < 0
		       ? fail_here(decoder, err)
		       : 0;
}

static int take_data_line(struct decoder *decoder, struct substr line, struct error *err)
{
	const struct source_parser *source = decoder->source;
	int taken;

	if (source && decoder->kept) {
		source->keep_line(decoder->kept, line);
		if (decoder->kept->bytes <= MAX_LATEST_BYTES)
			return transcribe_data(decoder, line, err);
		error_format(err, "the %s from before --from pass the limit of %u MiB",
			     source->name, (unsigned)(MAX_LATEST_BYTES / MIB));
		return fail_here(decoder, err);
	}
	taken = source ? source_take_line(source, &decoder->in, line, err) : 1;
	if (taken > 0)
		return transcribe_data(decoder, line, err);
	fail_here(decoder, err);
	if (taken < 0)
		return -1;
	return source->needs_every_line ? spoil_sample(decoder, err)
					: bad_lines_add(&decoder->bad, line.len, err);
}

/* A repacked file's frames can start anywhere, so after damage it takes such a line to go on. */
static bool can_resume_at(struct substr line)
{
	return substr_starts(line, "{\"type\":\"run\"") ||
	       substr_starts(line, "{\"type\":\"sample\"") ||
	       substr_starts(line, "{\"type\":\"end\"");
}

/* For the text just after a JSON line. */
static void skip_early_snapshot(struct decoder *decoder, struct substr *text)
{
	struct early_snapshot *early = decoder->frames.snapshot;

	if (!early || decoder->transcript || decoder->source != &schedstat_parser ||
	    decoder->pending.places || !decoder->data_left || decoder->data_left > text->len ||
	    !early_snapshot_take(early, (struct substr){ text->at, (size_t)decoder->data_left },
				 sample_snapshot_parser(decoder->in.sample), &decoder->translation))
		return;
	*text = substr_from(*text, (size_t)decoder->data_left);
	decoder->line += early->lines;
	decoder->data_left = 0;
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
		if (decoder->pending.places && !can_resume_at(line))
			continue;
		if (is_data && take_data_line(decoder, line, err) < 0)
			return -1;
		if (!is_data && line.len && take_json_line(decoder, line, err) < 0)
			return -1;
		if (!is_data)
			skip_early_snapshot(decoder, &text);
	}
	return 0;
}

static bool is_amid_line(const struct decoder *decoder)
{
	return decoder->data_left || decoder->partial.len;
}

static int end_text(struct decoder *decoder, struct error *err)
{
	if (!is_amid_line(decoder))
		return deliver_sample(decoder, NULL, err);
	error_format(err,
		     decoder->in.info ? "the text ends amid a line or its data" : NOT_A_RECORDING);
	decoder->line++;
	return fail_here(decoder, err);
}

static int take_damage(struct frame_sink *frames, uint64_t from, uint64_t to, struct error *err)
{
	struct decoder *decoder = (struct decoder *)frames;

	decoder->in_sample &= decoder->sample_has_data && !is_amid_line(decoder);
	decoder->data_left = decoder->partial.len = 0;
	decoder->damaged = true;
	if (!decoder->pending.places++)
		decoder->pending.first_offset = from;
	decoder->pending.bytes += to - from;
	/* Whether it starts the range depends on the next sound sample. */
	return is_before_range(decoder) ? 0 : deliver_sample(decoder, NULL, err);
}

static int take_frame_end(struct frame_sink *frames, uint64_t offset, struct error *err)
{
	struct decoder *decoder = (struct decoder *)frames;

	(void)err;
	if (decoder->in_sample && decoder->sample_has_data && !is_amid_line(decoder))
		frames->resume_at =
			range_filter_after_frame(&decoder->filter, &decoder->in, offset);
	return 0;
}

struct decoder *decoder_new(const char *name, const struct reader *reader)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	*decoder = (struct decoder){
		.frames = { take_text, .damage = take_damage },
		.name = name,
		.sink = reader->sink,
		.transcript = reader->transcript,
		.in = { NULL, reader->sample, reader->spans, reader->layout, .bad = &decoder->bad },
	};
	return decoder;
}

int decoder_frame(struct decoder *decoder, struct substr text, struct error *err)
{
	return take_text(&decoder->frames, text, err) < 0 ? -1 : end_text(decoder, err);
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	buf_free(&decoder->partial);
	vec_free(&decoder->translation.spans);
	bad_lines_end_run(&decoder->bad, NULL);
	range_filter_free(&decoder->filter);
	free(decoder);
}

int recording_read(struct stream *stream, const struct reader *reader, struct error *err)
{
	struct decoder *decoder = decoder_new(stream->name, reader);
	int status;

	decoder->is_from_file = true;
	if (reader->transcript)
		reader->transcript->latest = &decoder->filter.latest;
	decoder->filter = (struct range_filter){ reader->range, stream };
	decoder->frames.end = reader->range ? take_frame_end : NULL;
	status = frames_read(stream, &decoder->frames, err);
	if (status == 0 && !decoder->pending.places)
		status = end_text(decoder, err);
	if (status == 0 && !decoder->in.info)
		status = error_set(err, "%s:1: the recording is cut short or damaged in its header",
				   stream->name);
	if (status == 0)
		leave_run(decoder);
	decoder_free(decoder);
	return status;
}
