#include "parse/recording/outline.h"

#include <cJSON.h>
#include <unistd.h>

#include "parse/recording/frames.h"
#include "parse/recording/lines.h"

struct walk {
	struct frame_sink frames;
	struct outline *outline;
	uint64_t offset; /* of the frame */
	bool at_frame_start, only_start;
};

static bool begin_frame(struct frame_sink *frames, uint64_t offset, uint64_t text_size)
{
	struct walk *walk = (struct walk *)frames;

	(void)text_size;
	walk->offset = offset;
	walk->at_frame_start = true;
	return true;
}

static void add_run(struct walk *walk, struct meta *line, struct substr text)
{
	struct outline *outline = walk->outline;
	const bool has_keep = meta_u64(line, "keep_ns");

	if (!outline->runs.len) {
		outline->has_keep = has_keep;
		outline->was_made_public = recording_is_before_0_3(line);
	}
	*vec_add(&outline->runs) =
		(struct outlined_run){ walk->offset, .header = has_keep ? substr_dup(text) : NULL };
}

static void add_to_run(struct outlined_run *run, struct meta *line, const char *type,
		       uint64_t offset)
{
	struct clocks clocks;

	recording_read_clocks(line, &clocks);
	if (streq(type, "checkpoint") && run->header && run->first_ns)
		*vec_add(&run->checkpoints) = (struct checkpoint_place){ offset, clocks };
	if (!streq(type, "sample"))
		return;
	run->first_ns = run->first_ns ? run->first_ns : clocks.ns[CLOCK_KIND_MONOTONIC];
	run->last_ns = MAX(run->last_ns, clocks.ns[CLOCK_KIND_MONOTONIC]);
}

/* The recorder starts a frame with each line that matters here. */
static int take_text(struct frame_sink *frames, struct substr text, struct error *err)
{
	struct walk *walk = (struct walk *)frames;
	struct outline *outline = walk->outline;
	struct substr rest = text;
	const struct substr first = substr_cut(&rest, '\n');
	struct meta line = { 0 };
	const char *type;

	(void)err;
	if (walk->at_frame_start && first.len <= MAX_LINE)
		line.json = cJSON_ParseWithLength(first.at, first.len);
	walk->at_frame_start = false;
	type = meta_string(&line, "type");
	if (type && streq(type, "run"))
		add_run(walk, &line, text);
	else if (type && outline->runs.len)
		add_to_run(vec_last(&outline->runs), &line, type, walk->offset);
	cJSON_Delete(line.json);
	frames->is_done = walk->only_start || !outline->runs.len;
	return 0;
}

static int end_frame(struct frame_sink *frames, uint64_t offset, struct error *err)
{
	(void)err;
	((struct walk *)frames)->outline->good_length = offset;
	return 0;
}

static int walk_file(struct outline *outline, int fd, const char *name, bool only_start,
		     struct error *err)
{
	struct walk walk = { { take_text, end_frame, .wants = begin_frame },
			     outline,
			     .only_start = only_start };
	AUTO_STREAM struct stream stream = { fd, name };

	if (lseek(fd, 0, SEEK_SET) < 0)
		return error_errno(err, "%s", name);
	if (stream_fill(&stream, strlen(FRAME_MAGIC), err) < 0)
		return -1;
	if (!stream_peek(&stream).len)
		return 0;
	if (frames_start(stream_peek(&stream)) && frames_read(&stream, &walk.frames, err) < 0)
		return -1;
	outline->length = stream.offset;
	return outline->runs.len ? 0 : error_set(err, "%s: not a recording", name);
}

int outline_read(struct outline *outline, int fd, const char *name, struct error *err)
{
	return walk_file(outline, fd, name, false, err);
}

void outline_read_start(struct outline *outline, int fd)
{
	struct error ignored;

	walk_file(outline, fd, "", true, &ignored);
}

void outline_free(struct outline *outline)
{
	vec_for_each(run, &outline->runs) {
		free(run->header);
		vec_free(&run->checkpoints);
	}
	vec_free(&outline->runs);
	*outline = (struct outline){ 0 };
}
