/* Prints inputs that are loaded as a diff, or as the table of `bench`. */
#ifndef SCHEDSTATS_SHOW_COMPARED_H
#define SCHEDSTATS_SHOW_COMPARED_H

#include "schedstats/options.h"

/*
 * Takes over the inputs, unless the options do not fit them; `misuse` may already say so. It prints
 * any error, and gives an exit status.
 */
int show_compared(const struct options *options, struct compared_sides *inputs,
		  struct error *misuse);

#endif
