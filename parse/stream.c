#include "parse/stream.h"

#include <errno.h>
#include <unistd.h>

#include "lib/fd.h"

#define READ_SIZE ((size_t)64 << 10)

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

/* A snapshot is ASCII, so any other character can become '?'. */
static size_t narrow(struct buf *out, struct substr wide, bool big_endian)
{
	size_t i;

	for (i = 0; i + 1 < wide.len; i += 2) {
		const unsigned unit =
			(uint8_t)wide.at[i + !big_endian] << 8 | (uint8_t)wide.at[i + big_endian];

		if (unit == 0x2026)
			buf_puts(out, "...");
		else if (unit == 0xa0 || unit == 0xfeff)
			buf_putc(out, ' ');
		else
			buf_putc(out, (char)(unit < 0x80 ? unit : '?'));
	}
	return i;
}

static int spool(struct stream *stream, bool utf16, struct error *err)
{
	const char first = stream_peek(stream).at[0];
	const bool big_endian = first == '\xfe' || first == '\0';
	AUTO_BUF struct buf narrowed = { 0 };
	int fd = fd_temporary();
	int status = fd;

	while (status >= 0 && stream_peek(stream).len > utf16) {
		struct substr bytes = stream_peek(stream);

		narrowed.len = 0;
		stream_use(stream, utf16 ? narrow(&narrowed, bytes, big_endian) : bytes.len);
		if (utf16)
			bytes = substr_of_buf(&narrowed);
		status = fd_write_all(fd, bytes.at, bytes.len);
		if (status == 0 && stream_fill(stream, 2, err) < 0) {
			fd_close(&fd);
			return -1;
		}
	}
	if (status < 0 || lseek(fd, 0, SEEK_SET) < 0) {
		fd_close(&fd);
		return error_errno(err, "%s: cannot copy it to a temporary file", stream->name);
	}
	return fd;
}

int stream_spool(struct stream *stream, struct error *err)
{
	return spool(stream, false, err);
}

int stream_spool_utf16(struct stream *stream, struct error *err)
{
	return spool(stream, true, err);
}

void stream_free(struct stream *stream)
{
	buf_free(&stream->buffer);
}
