/*
 * Since when a queued thread has waited. __update_stats_wait_start() keeps that while schedstats
 * are on, but on the run queue's clock, which only debugfs shows.
 */
#ifndef CAPTURE_WAIT_START_H
#define CAPTURE_WAIT_START_H

#include "schedstats/capture/sysroot.h"

struct wait_start_reader {
	const struct sysroot *root;
	uint64_t opened_ns;   /* on the monotonic clock */
	uint64_t clock_at_ns; /* on the monotonic clock; 0 until `rq_clock_ns` has been read */
	uint64_t rq_clock_ns; /* 0 if it cannot be read */
	struct buf text;
};

void wait_start_open(struct wait_start_reader *reader, const struct sysroot *root);
void wait_start_close(struct wait_start_reader *reader);

/*
 * Gives the most that the thread's open wait has lasted, or 0 if that is unknown. It is not exact,
 * because requeue_delayed_entity() keeps the time at which the thread went to sleep.
 */
uint64_t wait_start_age(struct wait_start_reader *reader, uint32_t pid, uint32_t tid);

#endif
