/* Reading a clock, keeping to a schedule, and waiting for input until a deadline. */
#ifndef LIB_CLOCK_H
#define LIB_CLOCK_H

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_US 1000
#define NO_DEADLINE UINT64_MAX

uint64_t clock_read_ns(clockid_t id);
uint64_t monotonic_ns(void);
/* What this thread has used. Unlike the others, it takes a system call. */
uint64_t cpu_time_ns(void);
/* As ppoll() on one descriptor, but until a time on the monotonic clock. */
int poll_until(struct pollfd *input, uint64_t deadline_ns, const sigset_t *mask);

/* A time on the clock of cpu_time_ns(), which is cheap to check often. Set only the first. */
struct cpu_deadline {
	uint64_t cpu_ns;
	uint64_t earliest_ns; /* on the monotonic clock: it cannot pass before this */
	bool has_passed;
};

bool cpu_deadline_has_passed(struct cpu_deadline *deadline);

/* The first time after `now` on the grid from `start`, so that lateness never adds up. */
static inline uint64_t next_on_schedule(uint64_t start, uint64_t interval, uint64_t now)
{
	return now + interval - (now - start) % interval;
}

#endif
