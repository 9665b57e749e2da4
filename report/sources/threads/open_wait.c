#include "report/sources/threads/open_wait.h"

#include "lib/mem.h"

/* A shorter time without a slice is counted at once, but makes no lower bound. */
#define LONG_STALL_NS (WAIT_TOLERANCE_NS / 2)

static bool began_earlier(const struct wait_evidence *e, uint64_t new_delay_ns)
{
	const uint64_t covered_ns = MAX(e->elapsed_ns, e->between_readings_ns);

	if (e->unbooked_ns > LONG_STALL_NS)
		return true;
	if (new_delay_ns > minus_or_zero(covered_ns, e->ran_ns) + WAIT_TOLERANCE_NS)
		return true;
	if (!e->queued_before || e->runnable_ns)
		return false;
	if (e->age_before_ns)
		return MIN(e->age_before_ns, new_delay_ns) > WAIT_TOLERANCE_NS;
	/* A thread that has slept since could have had this wait at any time, unless it had few. */
	return new_delay_ns / MAX(e->slices, 1) > WAIT_TOLERANCE_NS;
}

/* The part of `new_delay_ns` that lies in the interval, at least. */
static uint64_t booked_inside(const struct wait_evidence *e, uint64_t new_delay_ns)
{
	if (!began_earlier(e, new_delay_ns))
		return new_delay_ns;
	return e->age_before_ns ? MIN(new_delay_ns, minus_or_zero(e->delay_ns, e->age_before_ns))
				: 0;
}

struct wait_verdict wait_judge(const struct wait_evidence *e)
{
	const uint64_t repaid_ns = MIN(e->delay_ns, e->unbooked_ns),
		       new_delay_ns = e->delay_ns - repaid_ns;
	const uint64_t runnable_ns = MIN(e->runnable_ns, e->elapsed_ns);
	const uint64_t least_ns =
		minus_or_zero(minus_or_zero(runnable_ns, e->ran_ns), e->stolen_ns);
	const uint64_t stalled_ns = e->queued_after && !e->slices && !e->ran_ns ? runnable_ns : 0;
	/* For a thread that has not slept, `least_ns` is better evidence than the age. */
	const bool in_long_wait = !runnable_ns && e->age_after_ns > WAIT_TOLERANCE_NS;
	/* A slice ends the wait that was open. A migration books only a part of it. */
	struct wait_verdict verdict = { MAX(new_delay_ns, stalled_ns),
					.unbooked_ns = e->slices ? 0 : e->unbooked_ns - repaid_ns };

	verdict.is_bound = (stalled_ns && stalled_ns + e->unbooked_ns > LONG_STALL_NS) ||
			   in_long_wait || began_earlier(e, new_delay_ns) ||
			   (e->queued_after && least_ns > new_delay_ns + WAIT_TOLERANCE_NS);
	if (verdict.is_bound) {
		verdict.wait_ns =
			e->queued_after ? MAX(least_ns, stalled_ns) : MIN(least_ns, new_delay_ns);
		verdict.wait_ns = MAX(verdict.wait_ns, booked_inside(e, new_delay_ns));
	}
	verdict.earlier_ns = minus_or_zero(new_delay_ns, verdict.wait_ns);
	verdict.unbooked_ns += minus_or_zero(verdict.wait_ns, new_delay_ns);
	verdict.is_open = verdict.is_bound && (verdict.unbooked_ns || in_long_wait);
	return verdict;
}
