/*
 * Levels for domains that have no names. The longest chain is a ladder, a rung for each level;
 * other chains are put on it by their spans. The rungs then take --names, or a guess.
 */
#ifndef TOPOLOGY_LEVEL_GUESS_H
#define TOPOLOGY_LEVEL_GUESS_H

#include "report/topology/naming.h"

/* Fails only for too many levels. */
bool level_guess_apply(const struct naming *naming);

#endif
