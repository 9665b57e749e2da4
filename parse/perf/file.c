#include "parse/perf/file.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parse/stream.h"

#define HEADER_SIZE 104
#define PIPE_HEADER_SIZE 16
#define DATA_SECTION_AT 40
#define FEATURE_BITS_AT 72
#define BUFFER_SIZE ((size_t)64 << 10)

struct perf_cursor perf_cursor_on(const struct perf_file *file, struct perf_section section)
{
	return (struct perf_cursor){ .file = file,
				     .at = section.offset,
				     .end = section.offset + section.size };
}

void perf_cursor_free(struct perf_cursor *cursor)
{
	buf_free(&cursor->buffer);
}

const uint8_t *perf_take(struct perf_cursor *cursor, size_t len)
{
	struct buf *buffer = &cursor->buffer;

	cursor->failed |= len > cursor->end - cursor->at;
	if (!cursor->failed &&
	    (!buffer->at || cursor->at + len > cursor->buffer_at + buffer->len)) {
		const size_t want = (size_t)MIN(MAX(len, BUFFER_SIZE), cursor->end - cursor->at);

		buffer->len = 0;
		cursor->failed = pread(cursor->file->fd, buf_room(buffer, want), want,
				       (off_t)(cursor->file->base + cursor->at)) != (ssize_t)want;
		buffer->len = want;
		cursor->buffer_at = cursor->at;
	}
	if (cursor->failed)
		return NULL;
	cursor->at += len;
	return (const uint8_t *)buffer->at + (cursor->at - len - cursor->buffer_at);
}

struct substr perf_string(struct perf_cursor *cursor)
{
	const size_t padded = (size_t)perf_number(cursor, 4);
	const char *text;

	cursor->failed |= padded > MAX_LINE;
	text = (const char *)perf_take(cursor, padded);
	return text ? (struct substr){ text, strnlen(text, padded) } : substr_of("");
}

static bool within_file(const struct perf_file *file, struct perf_section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

/* The bitmap is an array of the writer's longs, whose size the file does not give. */
static bool has_feature(const struct perf_file *file, const uint8_t *bits, size_t long_size,
			unsigned feature)
{
	const size_t long_bits = 8 * long_size;

	return perf_decode(file, bits + feature / long_bits * long_size, long_size) >>
		       feature % long_bits &
	       1;
}

static int read_features(struct perf_file *file, const uint8_t *bits, struct error *err)
{
	const uint64_t start = file->data.offset + file->data.size;
	AUTO_CURSOR struct perf_cursor table =
		perf_cursor_on(file, (struct perf_section){ start, file->size - start });
	const size_t long_size = !has_feature(file, bits, 8, PERF_HOSTNAME) &&
						 has_feature(file, bits, 4, PERF_HOSTNAME)
					 ? 4
					 : 8;

	for (unsigned feature = 0; feature < NR_PERF_FEATURES; feature++) {
		struct perf_section *section = &file->features[feature];

		if (!has_feature(file, bits, long_size, feature))
			continue;
		section->offset = perf_number(&table, 8);
		section->size = perf_number(&table, 8);
		if (table.failed || !within_file(file, *section))
			return error_set(err,
					 "damaged perf.data: it is cut short at byte %" PRIu64
					 ", before the end of its feature sections",
					 file->size);
	}
	return 0;
}

int perf_file_open(struct perf_file *file, int fd, uint64_t base, struct error *err)
{
	uint8_t header[HEADER_SIZE];
	struct stat status;
	const ssize_t got = pread(fd, header, sizeof(header), (off_t)base);

	if (got < 0 || fstat(fd, &status) < 0)
		return error_errno(err, "cannot read it");
	*file = (struct perf_file){ .fd = fd,
				    .base = base,
				    .size = (uint64_t)status.st_size - base,
				    .big_endian = got > 0 && header[0] == PERF_MAGIC_SWAPPED[0] };
	if (got >= PIPE_HEADER_SIZE && perf_decode(file, header + 8, 8) == PIPE_HEADER_SIZE)
		return error_set(err, "a perf.data stream, which has no schedstat records: only "
				      "'perf sched stats record' writes them, to a file");
	if (got < HEADER_SIZE)
		return error_set(err, "damaged perf.data: it is cut short in its header");

	file->data.offset = perf_decode(file, header + DATA_SECTION_AT, 8);
	file->data.size = perf_decode(file, header + DATA_SECTION_AT + 8, 8);
	if (!within_file(file, file->data))
		return error_set(err,
				 "damaged perf.data: it is cut short at byte %" PRIu64
				 ", before the end of its records",
				 file->size);
	if (!file->data.size && read_features(file, header + FEATURE_BITS_AT, err) < 0)
		return error_set(err,
				 "damaged perf.data: perf was killed before it finished the file");
	return read_features(file, header + FEATURE_BITS_AT, err);
}
