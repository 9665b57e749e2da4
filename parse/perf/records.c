#include "parse/perf/records.h"

#include <inttypes.h>

enum {
	RECORD_SIZE_AT = 6,
	RECORD_HEADER_SIZE = 8,
	CPU_RECORD_SIZE = 72,
	SERIES_NAME_AT = 30,
	SERIES_NAME_SIZE = 16,
	SERIES_NR_CPUS_AT = 228,
	SERIES_MASK_AT = 230,
	/* Wider than the versions that are read, so that those just outside get their own error. */
	LOWEST_VERSION = 10,
	HIGHEST_VERSION = 99,
};

/* Offsets are from the start of the record. */
static const struct record_layout {
	uint32_t type;
	bool is_domain, from_series;
	size_t least_size, jiffies_at, cpu_at, version_at, domain_at, counters_at;
} layouts[] = {
	{ 85, false, false, CPU_RECORD_SIZE, 8, 16, 20, 0, 24 },
	{ 86, true, false, CPU_RECORD_SIZE, 8, 16, 20, 22, 24 },
	{ 83, false, true, CPU_RECORD_SIZE, 8, 64, 68, 0, 16 },
	{ 84, true, true, SERIES_MASK_AT, 16, 24, 8, 28, 48 },
};

int perf_record_damaged(const struct perf_record *record, const char *how, struct error *err)
{
	return error_set(err, "damaged perf.data: the record at byte %" PRIu64 " %s",
			 record->offset, how);
}

/* `body` follows the record's header. */
static uint64_t number_at(const struct perf_file *file, const uint8_t *body, size_t offset,
			  size_t bytes)
{
	return perf_decode(file, body + offset - RECORD_HEADER_SIZE, bytes);
}

/* Mainline perf gave the types of the patch series to compressed data and to BPF metadata. */
static bool is_from_series(const struct perf_file *file, const struct record_layout *layout,
			   const uint8_t *body, size_t size)
{
	uint64_t version;

	if (size < layout->least_size || (!layout->is_domain && size != CPU_RECORD_SIZE))
		return false;
	version = number_at(file, body, layout->version_at, 2);
	/* The padding after the version is zero. */
	return version >= LOWEST_VERSION && version <= HIGHEST_VERSION &&
	       !number_at(file, body, layout->version_at + 2, 2);
}

static int decode_name_and_mask(const struct perf_file *file, const uint8_t *body, size_t size,
				struct perf_record *record, struct error *err)
{
	const char *name = (const char *)body + SERIES_NAME_AT - RECORD_HEADER_SIZE;
	const size_t mask_size = (size_t)(number_at(file, body, SERIES_NR_CPUS_AT, 2) + 7) / 8;

	if (!mask_size || mask_size > size - SERIES_MASK_AT || mask_size > MAX_CPUS / 8)
		return perf_record_damaged(record, "has a mask of an impossible size", err);
	record->name = (struct substr){ name, strnlen(name, SERIES_NAME_SIZE) };
	record->mask = (struct substr){ (const char *)body + SERIES_MASK_AT - RECORD_HEADER_SIZE,
					mask_size };
	return 0;
}

static int decode(const struct perf_file *file, const struct record_layout *layout,
		  const uint8_t *body, size_t size, struct perf_record *record, struct error *err)
{
	if (size < layout->least_size)
		return perf_record_damaged(record, "is too short", err);
	record->is_domain = layout->is_domain;
	record->jiffies = number_at(file, body, layout->jiffies_at, 8);
	record->cpu = (uint32_t)number_at(file, body, layout->cpu_at, 4);
	record->version = (unsigned)number_at(file, body, layout->version_at, 2);
	record->counters = body + layout->counters_at - RECORD_HEADER_SIZE;
	record->counters_size = size - layout->counters_at;
	if (record->cpu >= MAX_CPUS)
		return perf_record_damaged(record, "is for a CPU past the limit of 16384", err);
	if (!layout->is_domain)
		return 0;
	record->domain = (uint32_t)number_at(file, body, layout->domain_at, 2);
	return layout->from_series ? decode_name_and_mask(file, body, size, record, err) : 0;
}

int perf_next_record(struct perf_cursor *in, struct perf_record *record, struct error *err)
{
	while (in->at < in->end) {
		const uint8_t *header, *body;
		uint64_t type;
		size_t size;

		*record = (struct perf_record){ .offset = in->at };
		header = perf_take(in, RECORD_HEADER_SIZE);
		type = header ? perf_decode(in->file, header, 4) : 0;
		size = header ? (size_t)perf_decode(in->file, header + RECORD_SIZE_AT, 2) : 0;
		body = size < RECORD_HEADER_SIZE ? NULL : perf_take(in, size - RECORD_HEADER_SIZE);
		if (!body)
			return perf_record_damaged(record, "has an impossible size", err);
		array_for_each(layout, layouts)
			if (layout->type == type &&
			    (!layout->from_series || is_from_series(in->file, layout, body, size)))
				return decode(in->file, layout, body, size, record, err) < 0 ? -1
											     : 1;
	}
	return 0;
}

void perf_record_cpus(const struct perf_record *record, struct cpuset *cpus)
{
	const struct substr mask = record->mask;

	cpuset_clear(cpus);
	for (uint32_t cpu = 0; cpu < 8 * mask.len; cpu++)
		if ((uint8_t)mask.at[mask.len - 1 - cpu / 8] >> cpu % 8 & 1)
			cpuset_add(cpus, cpu);
}
