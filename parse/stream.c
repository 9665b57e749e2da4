#include "parse/stream.h"

#include <errno.h>
#include <unistd.h>

#include "lib/fd.h"

#define READ_SIZE ((size_t)64 << 10)

int source_fill(struct source *source, size_t want, struct error *err)
{
	struct buf *window = &source->window;

	if (source->ended || source_peek(source).len >= want)
		return 0;
	if (source->used) {
		window->len -= source->used;
		memmove(window->at, window->at + source->used, window->len);
		source->used = 0;
	}
	while (!source->ended && window->len < want) {
		const ssize_t got = read(source->fd, buf_room(window, READ_SIZE), READ_SIZE);

		if (got < 0 && errno != EINTR)
			return error_errno(err, "%s", source->name);
		source->ended = !got;
		window->len += (size_t)MAX(got, 0);
	}
	buf_str(window);
	return 0;
}

bool source_is_utf16(const struct source *source)
{
	const struct slice start = source_peek(source);
	const char *c = start.at;

	if (slice_starts(start, "\xff\xfe") || slice_starts(start, "\xfe\xff"))
		return true;
	return start.len >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3];
}

/* Only ASCII matters in a snapshot; the rest need only stay apart from it. */
static size_t narrow(struct buf *out, struct slice wide, bool big_endian)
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

static int spool(struct source *source, bool utf16, struct error *err)
{
	const char first = source_peek(source).at[0];
	const bool big_endian = first == '\xfe' || first == '\0';
	AUTO_BUF struct buf narrowed = { 0 };
	int fd = fd_temporary();
	int status = fd;

	while (status >= 0 && source_peek(source).len > utf16) {
		struct slice bytes = source_peek(source);

		narrowed.len = 0;
		source_use(source, utf16 ? narrow(&narrowed, bytes, big_endian) : bytes.len);
		if (utf16)
			bytes = slice_of_buf(&narrowed);
		status = fd_write_all(fd, bytes.at, bytes.len);
		if (status == 0 && source_fill(source, 2, err) < 0) {
			fd_close(&fd);
			return -1;
		}
	}
	if (status < 0 || lseek(fd, 0, SEEK_SET) < 0) {
		fd_close(&fd);
		return error_errno(err, "%s: cannot copy it to a temporary file", source->name);
	}
	return fd;
}

int source_spool(struct source *source, struct error *err)
{
	return spool(source, false, err);
}

int source_spool_utf16(struct source *source, struct error *err)
{
	return spool(source, true, err);
}

void source_free(struct source *source)
{
	buf_free(&source->window);
}
