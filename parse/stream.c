#include "parse/stream.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <unistd.h>

#include "lib/fd.h"

#define READ_SIZE ((size_t)64 << 10)
#define LONGEST_CHARACTER 4
/* glibc has UTF-16 in a shared module, and UCS-2 built in. That lacks what is past U+FFFF. */
#ifdef STATIC_PROGRAM
#define UTF_16 "UCS-2"
#define INVALID "an emoji or an invalid character"
#else
#define UTF_16 "UTF-16"
#define INVALID "an invalid character"
#endif

int stream_fill(struct stream *stream, size_t want, struct error *err)
{
	struct buf *buffer = &stream->buffer;

	if (stream->ended || stream_peek(stream).len >= want)
		return 0;
	if (stream->used) {
		buffer->len -= stream->used;
		memmove(buffer->at, buffer->at + stream->used, buffer->len);
		stream->used = 0;
	}
	while (!stream->ended && buffer->len < want) {
		const ssize_t got = read(stream->fd, buf_room(buffer, READ_SIZE), READ_SIZE);

		if (got < 0 && errno != EINTR)
			return error_errno(err, "%s", stream->name);
		stream->ended = !got;
		buffer->len += (size_t)MAX(got, 0);
	}
	buf_str(buffer);
	return 0;
}

int stream_seek(struct stream *stream, uint64_t offset, struct error *err)
{
	if (lseek(stream->fd, (off_t)(offset - stream->offset - stream_peek(stream).len),
		  SEEK_CUR) < 0)
		return error_errno(err, "%s", stream->name);
	stream->buffer.len = stream->used = 0;
	stream->offset = offset;
	stream->ended = false;
	return 0;
}

bool stream_is_utf16(const struct stream *stream)
{
	const struct substr start = stream_peek(stream);
	const char *c = start.at;

	if (substr_starts(start, "\xff\xfe") || substr_starts(start, "\xfe\xff"))
		return true;
	return start.len >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3];
}

/* Uses as much as makes whole characters and fits. The rest waits for the next call. */
static int decode(struct stream *stream, iconv_t decoder, struct buf *out, struct error *err)
{
	struct substr rest = stream_peek(stream);
	size_t room = READ_SIZE;
	char *to = buf_room(out, room);
	const bool failed = iconv(decoder, (char **)&rest.at, &rest.len, &to, &room) == (size_t)-1;

	out->len += READ_SIZE - room;
	stream_use(stream, stream_peek(stream).len - rest.len);
	if (failed && errno == EILSEQ)
		return error_set(
			err, "%s: it starts as UTF-16 text, but has " INVALID " at byte %" PRIu64,
			stream->name, stream->offset);
	if (failed && errno == EINVAL && stream->ended)
		return error_set(err,
				 "%s: the UTF-16 text is cut short, in the middle of a character",
				 stream->name);
	return 0;
}

/* `decoder` may be NULL. */
static int spool(struct stream *stream, iconv_t decoder, struct error *err)
{
	AUTO_BUF struct buf decoded = { 0 };
	int fd = fd_temporary();
	int status = fd;

	while (status >= 0 && stream_peek(stream).len) {
		struct substr bytes = stream_peek(stream);

		decoded.len = 0;
		if (!decoder)
			stream_use(stream, bytes.len);
		else if (decode(stream, decoder, &decoded, err) < 0)
			goto fail;
		else
			bytes = substr_of_buf(&decoded);
		status = fd_write_all(fd, bytes.at, bytes.len);
		if (status == 0 && stream_fill(stream, LONGEST_CHARACTER, err) < 0)
			goto fail;
	}
	if (status >= 0 && lseek(fd, 0, SEEK_SET) == 0)
		return fd;
	error_format_errno(err, "%s: cannot copy it to a temporary file", stream->name);
fail:
	fd_close(&fd);
	return -1;
}

int stream_spool(struct stream *stream, struct error *err)
{
	return spool(stream, NULL, err);
}

int stream_spool_utf16(struct stream *stream, struct error *err)
{
	const char first = stream_peek(stream).at[0];
	iconv_t decoder =
		iconv_open("UTF-8", first == '\xfe' || !first ? UTF_16 "BE" : UTF_16 "LE");
	int fd;

	if ((intptr_t)decoder == -1)
		return error_errno(err, "%s: this system's iconv cannot convert UTF-16 text",
				   stream->name);
	fd = spool(stream, decoder, err);
	iconv_close(decoder);
	return fd;
}

void stream_free(struct stream *stream)
{
	buf_free(&stream->buffer);
}
