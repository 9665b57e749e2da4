/* Tells which levels of different runs are the same, across versions and machines. */
#ifndef COMPARE_LEVEL_MATCH_H
#define COMPARE_LEVEL_MATCH_H

#include "report/tables/view.h"

struct level_key {
	struct level level;
	uint64_t spans; /* a hash: equal where the same CPUs have the same spans */
};

struct level_key level_key_of(const struct view *view, uint32_t level);

/* The levels of all the runs matched so far. */
struct level_matcher {
	VEC(struct level_key) known;
};

/*
 * Gives each of one run's levels its index among the known ones, adding those that are new.
 * A guessed level matches by equal spans first, and any level by name after that.
 */
void levels_match(struct level_matcher *matcher, const struct level_key *levels, size_t count,
		  size_t *indices);

#endif
