/* The machine's clocks, and a schedule that keeps to one of them. */
#ifndef CAPTURE_CLOCKS_H
#define CAPTURE_CLOCKS_H

#include "parse/sample.h"

uint64_t monotonic_ns(void);
/* Reads the three clocks as nearly together as several tries allow. */
void clocks_read(struct clocks *clocks);
/* CONFIG_HZ, which needs no privilege to find; 0 if the kernel does not say. */
uint32_t kernel_hz(void);

/* The first time after `now` on the grid from `start`, so that lateness never adds up. */
static inline uint64_t next_on_schedule(uint64_t start, uint64_t interval, uint64_t now)
{
	return now + interval - (now - start) % interval;
}

#endif
