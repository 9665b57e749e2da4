/* Readings of the workload's threads. A sample has only those that changed. */
#ifndef PARSE_SOURCES_THREADS_H
#define PARSE_SOURCES_THREADS_H

#include "parse/fields.h"
#include "parse/sources/source.h"

#define MAX_THREAD_NAME 64

struct thread_reading {
	uint32_t tid, pid;
	bool gone; /* then only the tid is set */
	uint64_t start_ticks;
	uint64_t values[NR_RUNTIME_FIELDS]; /* as proc_pid_schedstat() prints them */
	const struct span *allowed;
	char name[MAX_THREAD_NAME];
};

struct thread_readings {
	struct thread_reading *at;
	size_t len, cap;
	bool behind; /* there was no time to read every thread */
};

extern const struct source_parser threads_parser;

bool run_has_threads(const struct run_info *info);
void run_set_has_threads(struct run_info *info);

const struct thread_readings *sample_threads(const struct sample *sample);
void sample_set_threads_behind(struct sample *sample);
/* Appends a line of this source's data. `allowed` may be NULL for a thread that is gone. */
void thread_reading_put(struct buf *out, const struct thread_reading *thread,
			const struct cpuset *allowed);

#endif
