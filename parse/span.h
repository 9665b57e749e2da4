/*
 * Sets of CPUs and names, each stored once. A large machine repeats a few masks
 * thousands of times; sharing them makes "the same span" a comparison of pointers.
 */
#ifndef PARSE_SPAN_H
#define PARSE_SPAN_H

#include "lib/cpuset.h"
#include "lib/map.h"

#define MAX_NAME 31
/* More levels than this are read too, only more slowly. */
#define USUAL_LEVELS 8

struct span {
	struct cpuset cpus;
	uint32_t count;
	uint32_t id; /* dense, from 0 */
};

/* A zeroed one is empty. It must outlive everything that was read with it. */
struct span_table {
	VEC(struct span *) spans;
	VEC(char *) names;
	struct map span_by_hash, name_by_hash;
	uint64_t bytes; /* that those take */
	struct cpuset scratch;
	/* The last mask at each depth, which the next CPU mostly has too. */
	struct recent_mask {
		struct buf text;
		const struct span *span;
	} recent[USUAL_LEVELS];
	VEC(struct substr) level_names; /* the first few, which nearly every domain line repeats */
};

const struct span *span_intern(struct span_table *table, const struct cpuset *cpus);
bool span_is_level_name(struct substr name);
/* These give NULL for what is not a mask, a list or a level's name, and when the table is full. */
const struct span *span_from_mask(struct span_table *table, struct substr mask, size_t depth,
				  struct error *err);
const struct span *span_from_list(struct span_table *table, struct substr list, struct error *err);
const char *span_level_name(struct span_table *table, struct substr name, struct error *err);
/* Any text, such as a cgroup's path, up to its first NUL. */
const char *span_text(struct span_table *table, struct substr text, struct error *err);
void span_table_free(struct span_table *table);

#endif
