#include "schedstats/capture/clocks.h"

#include <time.h>

#define MOST_TRIES 16
#define FEWEST_TRIES 3
/* Stop trying once the readings are this close together, or once trying has taken this long. */
#define TIGHT_ENOUGH_NS 100
#define TRYING_NS 10000

void clocks_read(struct clocks *clocks)
{
	uint64_t tightest = UINT64_MAX, spent = 0;

	for (int i = 0; i < MOST_TRIES &&
			(i < FEWEST_TRIES || (tightest > TIGHT_ENOUGH_NS && spent < TRYING_NS));
	     i++) {
		const uint64_t before = clock_read_ns(CLOCK_BOOTTIME);
		const uint64_t wall = clock_read_ns(CLOCK_REALTIME),
			       monotonic = clock_read_ns(CLOCK_MONOTONIC);
		const uint64_t bracket = clock_read_ns(CLOCK_BOOTTIME) - before;

		if (bracket >= tightest) {
			spent += tightest;
			continue;
		}
		tightest = bracket;
		*clocks = (struct clocks){
			.known = true,
			.ns[CLOCK_KIND_WALL] = wall,
			.ns[CLOCK_KIND_MONOTONIC] = monotonic,
			.ns[CLOCK_KIND_BOOTTIME] = before + bracket / 2,
			.error_ns = (bracket + 1) / 2,
		};
	}
}

uint32_t kernel_hz(void)
{
	struct timespec tick;

	/* The coarse clock moves once a jiffy. sysconf(_SC_CLK_TCK) is another thing: USER_HZ. */
	if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) < 0 || tick.tv_sec || tick.tv_nsec < 10000)
		return 0;
	return (uint32_t)((NS_PER_SECOND + (uint64_t)tick.tv_nsec / 2) / (uint64_t)tick.tv_nsec);
}
