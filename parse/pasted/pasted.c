#include "parse/pasted/pasted.h"

#include <inttypes.h>

#include "parse/pasted/snapshots.h"
#include "parse/pasted/tidy.h"
#include "parse/pasted/unified_diff.h"

struct line_reader {
	struct stream *stream;
	struct pasted pasted;
	struct tidier tidy;
	struct buf soft_broken; /* the start of a line that quoted-printable mail has broken */
	struct unified_diff diff;
};

static int fail_here(const struct line_reader *reader, const char *why, struct error *err)
{
	return error_set(err, "%s:%" PRIu64 ": %s", reader->stream->name, reader->pasted.line, why);
}

static int read_plus_side(struct line_reader *reader, struct error *err)
{
	const uint64_t resume_at = reader->pasted.line;
	int status = 0;

	for (size_t i = 0; status == 0 && i < reader->diff.added.len; i++) {
		reader->pasted.line = reader->diff.added.at[i].number;
		status = pasted_take_line(&reader->pasted, substr_of(reader->diff.added.at[i].text),
					  err);
	}
	reader->pasted.line = resume_at;
	unified_diff_free(&reader->diff);
	return status;
}

static int take_tidy_line(struct line_reader *reader, struct substr line, struct error *err)
{
	struct pasted *pasted = &reader->pasted;
	struct unified_diff *diff = &reader->diff;

	if (diff->open && unified_diff_ends(diff, line) && read_plus_side(reader, err) < 0)
		return -1;
	if (!diff->open && !unified_diff_starts(line))
		return pasted_take_line(pasted, line, err);
	/* A diff that was pasted without its hunk header shows itself only after the version. */
	if (!diff->open && pasted->place == AFTER_VERSION)
		unified_diff_take(diff, substr_of_buf(&pasted->version), pasted->version_line);
	return pasted_take_line(pasted, unified_diff_take(diff, line, pasted->line), err);
}

static int take_line(struct line_reader *reader, struct substr raw, struct error *err)
{
	struct buf *soft_broken = &reader->soft_broken;
	const int taken = soft_broken->len || reader->diff.open
				  ? 0
				  : pasted_take_clean_line(&reader->pasted, raw, err);

	if (taken)
		return MIN(taken, 0);
	if (memchr(raw.at, '\0', raw.len))
		return fail_here(reader,
				 "binary data: this is not a recording, a perf.data or "
				 "/proc/schedstat text",
				 err);
	if (substr_ends(raw, "=") && raw.len > 1 && raw.at[raw.len - 2] != '=' &&
	    (reader->pasted.place >= INSIDE || reader->pasted.held.text.len) &&
	    soft_broken->len < MAX_LINE) {
		buf_add(soft_broken, raw.at, raw.len - 1);
		return 0;
	}
	if (soft_broken->len) {
		buf_add(soft_broken, raw.at, raw.len);
		raw = substr_of_buf(soft_broken);
		soft_broken->len = 0;
	}
	return take_tidy_line(reader, tidy_line(&reader->tidy, raw), err);
}

/* Gives 1 and a line, or 0 at the end. *ended says whether the line had its newline. */
static int next_line(struct line_reader *reader, struct substr *line, bool *ended,
		     struct error *err)
{
	struct stream *stream = reader->stream;
	const char *end;

	for (;;) {
		*line = stream_peek(stream);
		end = memchr(line->at, '\n', line->len);
		if (end || stream->ended || line->len > MAX_LINE)
			break;
		if (stream_fill(stream, 2 * line->len + 1, err) < 0)
			return -1;
	}
	if (!end) /* old Macintosh files have only these */
		end = memchr(line->at, '\r', line->len);
	if (!line->len)
		return 0;
	reader->pasted.line++;
	*ended = end;
	line->len = end ? (size_t)(end - line->at) : line->len;
	if (line->len > MAX_LINE)
		return fail_here(reader, LONG_LINE_MESSAGE, err);
	stream_use(stream, line->len + *ended);
	line->len -= substr_ends(*line, "\r");
	return 1;
}

static int read_lines(struct line_reader *reader, struct error *err)
{
	struct substr line;
	bool whole = true;
	int status;

	while ((status = next_line(reader, &line, &whole, err)) > 0)
		if (take_line(reader, line, err) < 0)
			return -1;
	if (status < 0 || read_plus_side(reader, err) < 0)
		return -1;
	return pasted_finish(&reader->pasted, whole, err);
}

int pasted_read(struct stream *stream, const struct reader *reader, struct error *err)
{
	struct line_reader lines = { stream };
	int status;

	pasted_init(&lines.pasted, reader, stream->name);
	status = read_lines(&lines, err);
	pasted_free(&lines.pasted);
	unified_diff_free(&lines.diff);
	buf_free(&lines.tidy.line);
	buf_free(&lines.soft_broken);
	return status;
}
