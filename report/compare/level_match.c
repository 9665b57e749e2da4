#include "report/compare/level_match.h"

struct level_key level_key_of(const struct view *view, uint32_t level)
{
	struct level_key key = { view->account->levels.at[level], HASH_START };

	vec_for_each(cpu, &view->cpus) {
		const struct span *span = hierarchy_span(&view->account->hierarchy, *cpu, level);

		if (span)
			key.spans = hash_bytes(key.spans, &span->id, sizeof(span->id));
	}
	return key;
}

static bool same_level(const struct level_key *a, const struct level_key *b, bool by_span)
{
	if (by_span)
		return (a->level.origin == NAME_GUESSED || b->level.origin == NAME_GUESSED) &&
		       a->spans == b->spans;
	return level_names_agree(a->level.name, b->level.name);
}

void levels_match(struct level_matcher *matcher, const struct level_key *levels, size_t count,
		  size_t *indices)
{
	AUTO_FREE bool *taken = xcalloc(matcher->known.len, sizeof(*taken));
	const size_t known = matcher->known.len;

	for (size_t i = 0; i < count; i++)
		indices[i] = SIZE_MAX;
	for (int by_span = true; by_span >= false; by_span--) {
		for (size_t i = 0; i < count; i++) {
			for (size_t j = 0; j < known && indices[i] == SIZE_MAX; j++) {
				struct level_key *other = &matcher->known.at[j];

				if (taken[j] || !same_level(other, &levels[i], by_span))
					continue;
				taken[j] = true;
				indices[i] = j;
				/*
				 * Keep the better name: a known one over a guess, and PKG over DIE.
				 */
				if (levels[i].level.origin != NAME_GUESSED &&
				    (other->level.origin == NAME_GUESSED ||
				     streq(other->level.name, "DIE")))
					other->level = levels[i].level;
			}
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (indices[i] == SIZE_MAX) {
			indices[i] = matcher->known.len;
			*vec_add(&matcher->known) = levels[i];
		}
	}
}
