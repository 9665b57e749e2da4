/* A window on a file or pipe that moves forward, so that memory does not follow its size. */
#ifndef PARSE_STREAM_H
#define PARSE_STREAM_H

#include "lib/text.h"

#define MAX_LINE (1 << 20)
#define LONG_LINE_MESSAGE "the line is longer than the limit of 1 MiB"

/* Start with fd and name set. The descriptor stays the caller's. */
struct source {
	int fd;
	const char *name;
	struct buf window;
	size_t used;	 /* of the window */
	uint64_t offset; /* of the first byte not used */
	bool ended;
};

/* Reads until `want` bytes are at hand or the input ends. A NUL follows what is at hand. */
int source_fill(struct source *source, size_t want, struct error *err);

static inline struct slice source_peek(const struct source *source)
{
	return slice_from(slice_of_buf(&source->window), source->used);
}

static inline void source_use(struct source *source, size_t len)
{
	source->used += len;
	source->offset += len;
}

/* Whether the bytes at hand look like UTF-16, with a byte-order mark or without. */
bool source_is_utf16(const struct source *source);
/* Each copies the rest into a nameless file, and gives its descriptor, rewound. */
int source_spool(struct source *source, struct error *err);
int source_spool_utf16(struct source *source, struct error *err);

void source_free(struct source *source);
#define AUTO_SOURCE __attribute__((cleanup(source_free)))

#endif
