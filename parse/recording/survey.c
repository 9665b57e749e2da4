#include "parse/recording/survey.h"

#include <cJSON.h>
#include <unistd.h>

#include "parse/recording/frames.h"
#include "parse/recording/lines.h"

/* More than an index line, and less than a sample. */
#define SMALL_FRAME 200
#define SAMPLE_START "{\"type\":\"sample\""

/* Errors are left for the real reading to report. */
static void look_ahead(const struct stream *stream, uint64_t offset, struct frame_sink *sink)
{
	const off_t position = lseek(stream->fd, 0, SEEK_CUR);
	AUTO_STREAM struct stream ahead = { stream->fd, stream->name,
					    .offset = stream->offset + stream_peek(stream).len };
	struct error ignored;

	if (stream_seek(&ahead, offset, &ignored) == 0)
		frames_read(&ahead, sink, &ignored);
	lseek(stream->fd, position, SEEK_SET);
}

struct line_facts {
	char type[16];
	uint64_t run_id;
	struct clocks clocks;
};

static struct line_facts facts_of(struct substr line)
{
	struct meta meta = { cJSON_ParseWithLength(line.at, line.len) };
	const char *type = meta_string(&meta, "type");
	struct line_facts facts = { .run_id = meta_u64(&meta, "run_ns") };

	strncat(facts.type, type ? type : "", sizeof(facts.type) - 1);
	recording_read_clocks(&meta, &facts.clocks);
	cJSON_Delete(meta.json);
	return facts;
}

struct run_walk {
	struct frame_sink frames;
	struct run_survey *survey;
	uint64_t run_id, offset;
	uint64_t large[2]; /* the offsets of the last two large frames, the later first */
	bool agrees; /* what has been unpacked is of this run, and laid out as the recorder does */
};

static bool wants_small(struct frame_sink *frames, uint64_t offset, uint64_t text_size)
{
	struct run_walk *walk = (struct run_walk *)frames;

	walk->offset = offset;
	if (text_size <= SMALL_FRAME)
		return true;
	walk->large[1] = walk->large[0];
	walk->large[0] = offset;
	return false;
}

/* Any small frame but a checkpoint's ends the run. */
static int take_small(struct frame_sink *frames, struct substr text, struct error *err)
{
	struct run_walk *walk = (struct run_walk *)frames;
	const struct line_facts facts = facts_of(substr_cut(&text, '\n'));

	(void)err;
	if (streq(facts.type, "checkpoint") && facts.run_id == walk->run_id)
		*vec_add(&walk->survey->checkpoints) =
			(struct checkpoint_place){ walk->offset, facts.clocks };
	else
		frames->is_done = true;
	walk->agrees = facts.run_id == walk->run_id && !streq(facts.type, "sample");
	return 0;
}

static int take_last(struct frame_sink *frames, struct substr text, struct error *err)
{
	struct run_walk *walk = (struct run_walk *)frames;
	struct line_facts facts;

	(void)err;
	if (frames->is_done)
		return 0;
	facts = facts_of(substr_cut(&text, '\n'));
	frames->is_done = true;
	walk->agrees = streq(facts.type, "sample") && facts.run_id == walk->run_id &&
		       !memmem(text.at, text.len, "\n" SAMPLE_START, strlen("\n" SAMPLE_START));
	walk->survey->last = facts.clocks;
	return 0;
}

bool survey_run(struct run_survey *survey, const struct stream *stream, uint64_t offset,
		uint64_t run_id)
{
	struct run_walk walk = {
		{ take_small, .wants = wants_small }, survey, run_id, .agrees = true
	};

	survey->checkpoints.len = 0;
	look_ahead(stream, offset, &walk.frames);
	if (!walk.agrees)
		return false;
	/* With scores or a note, the end's frame is a large one too. */
	array_for_each(large, walk.large) {
		walk.frames = (struct frame_sink){ take_last };
		walk.agrees = false;
		survey->last_offset = *large;
		if (*large)
			look_ahead(stream, *large, &walk.frames);
		if (walk.agrees)
			return true;
	}
	return false;
}

struct file_walk {
	struct frame_sink frames;
	struct file_survey *survey;
	struct buf line;
	uint64_t run_id;
	bool in_run;
};

static void take_line(struct file_walk *walk, struct substr line)
{
	struct line_facts facts;

	if (!substr_starts(line, "{") || substr_starts(line, "{\"type\":\"data\""))
		return;
	facts = facts_of(line);
	walk->in_run &= !streq(facts.type, "run") && !streq(facts.type, "end");
	if (!streq(facts.type, "sample"))
		return;
	if (!walk->in_run || facts.run_id != walk->run_id)
		vec_add(&walk->survey->runs)->first = facts.clocks;
	vec_last(&walk->survey->runs)->last = facts.clocks;
	walk->run_id = facts.run_id;
	walk->in_run = true;
}

static int take_text(struct frame_sink *frames, struct substr text, struct error *err)
{
	struct file_walk *walk = (struct file_walk *)frames;

	(void)err;
	for (const char *newline; (newline = memchr(text.at, '\n', text.len));) {
		const struct substr line = { text.at, (size_t)(newline - text.at) };

		if (walk->line.len)
			buf_add(&walk->line, line.at, line.len);
		take_line(walk, walk->line.len ? substr_of_buf(&walk->line) : line);
		walk->line.len = 0;
		text = substr_from(text, line.len + 1);
	}
	buf_add(&walk->line, text.at, MIN(text.len, minus_or_zero(MAX_LINE, walk->line.len)));
	return 0;
}

static int take_damage(struct frame_sink *frames, uint64_t from, uint64_t to, struct error *err)
{
	(void)from, (void)to, (void)err;
	((struct file_walk *)frames)->line.len = 0;
	return 0;
}

void survey_file(struct file_survey *survey, const struct stream *stream)
{
	struct file_walk walk = { { take_text, .damage = take_damage }, survey };

	look_ahead(stream, 0, &walk.frames);
	buf_free(&walk.line);
}
