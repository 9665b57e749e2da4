/*
 * Levels for domains that have no names. The CPU with the most domains sets how many levels there
 * are, and the other CPUs' domains are matched to those by their spans. The levels then take
 * --names, or a guess.
 */
#ifndef TOPOLOGY_LEVEL_GUESS_H
#define TOPOLOGY_LEVEL_GUESS_H

#include "report/topology/hierarchy.h"

/* `old` is the hierarchy before, or an empty one. Returns false if there are too many levels. */
bool level_guess_apply(struct levels *levels, struct hierarchy *hierarchy,
		       const struct hierarchy *old, const struct level_names *user_names);

#endif
