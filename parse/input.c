#include "parse/input.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/pasted/pasted.h"
#include "parse/perf/file.h"
#include "parse/perf/perfdata.h"
#include "parse/recording/frames.h"
#include "parse/recording/read.h"
#include "parse/schedstat/snapshot_range.h"

#define LONGEST_MAGIC 16

static const struct {
	const char *magic;
	input_reader *read;
	const char *refusal;
} formats[] = {
	{ PERF_MAGIC, .read = perfdata_read },
	{ PERF_MAGIC_SWAPPED, .read = perfdata_read },
	{ "{\"type\":\"run\",", .refusal = "an unpacked recording: give the compressed file" },
	{ "{\"schema\":", .refusal = "a JSON report: give the input that it was made from" },
	{ "\x1f\x8b",
	  .refusal = "gzip data: unpack it first, as in 'zcat FILE | schedstats report -'" },
	{ "\xfd"
	  "7zXZ",
	  .refusal = "xz data: unpack it first, as in 'xzcat FILE | schedstats report -'" },
	{ "PK\x03\x04", .refusal = "a zip archive: unpack it first" },
};

static int read_snapshots(input_reader *read, struct stream *stream, const struct reader *reader,
			  struct error *err)
{
	return reader->range ? snapshot_range_read(read, stream, reader, err)
			     : read(stream, reader, err);
}

static int read_utf16(struct stream *wide, const struct reader *reader, struct error *err)
{
	AUTO_FD int fd = stream_spool_utf16(wide, err);
	AUTO_STREAM struct stream narrow = { .fd = fd, .name = wide->name };

	return fd < 0 ? -1 : read_snapshots(pasted_read, &narrow, reader, err);
}

int input_read(int fd, const char *name, const struct reader *reader, struct error *err)
{
	AUTO_STREAM struct stream stream = { .fd = fd, .name = name };
	bool keeps_copy, must_spool;

	if (stream_fill(&stream, LONGEST_MAGIC, err) < 0)
		return -1;
	keeps_copy = reader->copy && frames_start(stream_peek(&stream));
	must_spool = keeps_copy && lseek(fd, 0, SEEK_CUR) != (off_t)stream_peek(&stream).len;
	if (must_spool && access(temporary_dir(), W_OK) < 0)
		keeps_copy = must_spool = false;
	/* A range of time needs a look at the end first. */
	if (must_spool || (reader->range && lseek(fd, 0, SEEK_CUR) < 0)) {
		AUTO_FD int copy = stream_spool(&stream, err);

		return copy < 0 ? -1 : input_read(copy, name, reader, err);
	}
	if (keeps_copy)
		*reader->copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (frames_start(stream_peek(&stream)))
		return recording_read(&stream, reader, err);
	array_for_each(format, formats) {
		if (!substr_starts(stream_peek(&stream), format->magic))
			continue;
		if (format->refusal)
			return error_set(err, "%s:1: this is %s", name, format->refusal);
		return read_snapshots(format->read, &stream, reader, err);
	}
	return stream_is_utf16(&stream) ? read_utf16(&stream, reader, err)
					: read_snapshots(pasted_read, &stream, reader, err);
}
