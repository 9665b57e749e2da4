/* The schedstat records of a perf.data, as mainline perf or its earlier patch series wrote them. */
#ifndef PARSE_PERF_RECORDS_H
#define PARSE_PERF_RECORDS_H

#include "lib/cpuset.h"
#include "parse/perf/file.h"

/* It points into the cursor, so it is valid until the next read. */
struct perf_record {
	uint64_t offset;
	bool is_domain;
	uint32_t cpu, domain;
	unsigned version;
	uint64_t jiffies;
	const uint8_t *counters; /* in the order of /proc/schedstat */
	size_t counters_size;

	/* Only the patch series has these. Mainline perf keeps them in a feature section. */
	struct substr name;
	struct substr mask; /* bytes, the most significant first */
};

/* Gives 1 and the next schedstat record, or 0 at the end. */
int perf_next_record(struct perf_cursor *in, struct perf_record *record, struct error *err);
void perf_record_cpus(const struct perf_record *record, struct cpuset *cpus);
/* Gives -1. `how` completes "the record at byte N ...". */
int perf_record_damaged(const struct perf_record *record, const char *how, struct error *err);

#endif
