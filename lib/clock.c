#include "lib/clock.h"

#include "lib/mem.h"

uint64_t clock_read_ns(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t monotonic_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

uint64_t cpu_time_ns(void)
{
	return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* A thread's CPU time runs no faster than the monotonic clock. */
bool cpu_deadline_has_passed(struct cpu_deadline *deadline)
{
	const uint64_t now = monotonic_ns();

	if (!deadline->has_passed && now >= deadline->earliest_ns) {
		const uint64_t left = minus_or_zero(deadline->cpu_ns, cpu_time_ns());

		deadline->earliest_ns = now + left;
		deadline->has_passed = !left;
	}
	return deadline->has_passed;
}

int poll_until(struct pollfd *input, uint64_t deadline_ns, const sigset_t *mask)
{
	const uint64_t now = monotonic_ns(), left = MAX(deadline_ns, now) - now;
	const struct timespec timeout = { (time_t)(left / NS_PER_SECOND),
					  (long)(left % NS_PER_SECOND) };

	return ppoll(input, 1, deadline_ns == NO_DEADLINE ? NULL : &timeout, mask);
}
