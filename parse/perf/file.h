/* The container of a perf.data: its byte order, its sections, and bounded reads of them. */
#ifndef PARSE_PERF_FILE_H
#define PARSE_PERF_FILE_H

#include <endian.h>

#include "lib/text.h"

#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_SWAPPED "2ELIFREP"

enum perf_feature {
	PERF_HOSTNAME = 3,
	PERF_OS_RELEASE = 4,
	PERF_ARCH = 6,
	PERF_CPU_TOPOLOGY = 13,
	PERF_NUMA_TOPOLOGY = 14,
	PERF_CACHE = 20,
	PERF_CPU_DOMAINS = 32,
	NR_PERF_FEATURES = 256
};

struct perf_section {
	uint64_t offset, size;
};

struct perf_file {
	int fd;
	uint64_t base, size; /* of the perf.data within the descriptor */
	bool big_endian;
	struct perf_section data, features[NR_PERF_FEATURES];
};

/* Reading past a section's end gives zeros and sets `failed`, so one check serves many reads. */
struct perf_cursor {
	const struct perf_file *file;
	uint64_t at, end;
	bool failed;
	struct buf buffer;
	uint64_t buffer_at;
};

int perf_file_open(struct perf_file *file, int fd, uint64_t base, struct error *err);
struct perf_cursor perf_cursor_on(const struct perf_file *file, struct perf_section section);
void perf_cursor_free(struct perf_cursor *cursor);
#define AUTO_CURSOR __attribute__((cleanup(perf_cursor_free)))

/* What these give is valid until the next read. perf_take() gives NULL on failure. */
const uint8_t *perf_take(struct perf_cursor *cursor, size_t len);
struct substr perf_string(struct perf_cursor *cursor);

/* `bytes` is 2, 4 or 8. */
static inline uint64_t perf_decode(const struct perf_file *file, const uint8_t *at, size_t bytes)
{
	uint64_t number = 0;

	memcpy(&number, at, bytes);
	return file->big_endian ? be64toh(number) >> 8 * (sizeof(number) - bytes) : le64toh(number);
}

static inline uint64_t perf_number(struct perf_cursor *cursor, size_t bytes)
{
	const uint8_t *at = perf_take(cursor, bytes);

	return at ? perf_decode(cursor->file, at, bytes) : 0;
}

#endif
