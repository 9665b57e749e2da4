/* Reads a file or pipe through a buffer, so that memory does not grow with its size. */
#ifndef PARSE_STREAM_H
#define PARSE_STREAM_H

#include "lib/text.h"

#define MAX_LINE (1 << 20)
#define LONG_LINE_MESSAGE "the line is longer than the limit of 1 MiB"

/* Start with fd and name set. The descriptor stays the caller's. */
struct stream {
	int fd;
	const char *name;
	struct buf buffer;
	size_t used;	 /* of the buffer */
	uint64_t offset; /* of the first byte not used */
	bool ended;
};

/* Reads until `want` bytes are buffered or the input ends. A NUL follows them. */
int stream_fill(struct stream *stream, size_t want, struct error *err);

static inline struct substr stream_peek(const struct stream *stream)
{
	return substr_from(substr_of_buf(&stream->buffer), stream->used);
}

static inline void stream_use(struct stream *stream, size_t len)
{
	stream->used += len;
	stream->offset += len;
}

/* For a descriptor that can seek. `offset` is of the input, which need not be the whole file. */
int stream_seek(struct stream *stream, uint64_t offset, struct error *err);

/* True if the buffered bytes look like UTF-16, with a byte-order mark or without. */
bool stream_is_utf16(const struct stream *stream);
/* Each copies the rest into a nameless file, and gives its descriptor, rewound. */
int stream_spool(struct stream *stream, struct error *err);
int stream_spool_utf16(struct stream *stream, struct error *err); /* as UTF-8 */

void stream_free(struct stream *stream);
#define AUTO_STREAM __attribute__((cleanup(stream_free)))

#endif
