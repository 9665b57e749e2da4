/* The machine's clocks, as a sample records them. */
#ifndef CAPTURE_CLOCKS_H
#define CAPTURE_CLOCKS_H

#include "parse/sample.h"

/* Reads the three clocks as nearly together as several tries allow. */
void clocks_read(struct clocks *clocks);
/* CONFIG_HZ, which needs no privilege to find; 0 if the kernel does not say. */
uint32_t kernel_hz(void);

#endif
