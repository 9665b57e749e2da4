/* The levels of a run's hierarchy, such as SMT and MC, in order from the innermost. */
#ifndef TOPOLOGY_LEVELS_H
#define TOPOLOGY_LEVELS_H

#include "parse/schedstat/snapshot.h"

#define MAX_LEVELS 64
#define NO_LEVEL UINT32_MAX
#define ALL_LEVELS NO_LEVEL

enum name_origin { NAME_KERNEL, NAME_USER, NAME_DEBUGFS, NAME_TOPOLOGY, NAME_GUESSED };
extern const char *const name_origin_names[];

struct level {
	char name[MAX_NAME + 12];
	enum name_origin origin;
	bool crosses_caches; /* its domains are known to hold more than one last-level cache */
};

/* A level's id is its index in `at`, and never changes. */
struct levels {
	struct level at[MAX_LEVELS];
	uint32_t order[MAX_LEVELS]; /* ids, innermost first */
	uint32_t len;
};

/* From --names, innermost first. */
struct level_names {
	const char *at[MAX_DOMAINS];
	uint32_t len;
};

/* `repeat` is how often the name has come before: the second NUMA is NUMA2. */
void level_set_name(struct level *level, const char *name, uint32_t repeat,
		    enum name_origin origin);
/* With its mark. */
void level_put_name(struct buf *out, const struct level *level);
/* "?" for a guessed name, and otherwise "". */
const char *level_mark(const struct level *level);

/* True if the names mean one level: DIE became PKG in Linux 6.7. */
bool level_names_agree(const char *a, const char *b);
/* Orders the names that kernels use, innermost first; 0 for any other. */
unsigned level_name_rank(const char *name);

/* These give an id, or NO_LEVEL: none is so named, or there are too many. */
uint32_t levels_find(const struct levels *levels, const char *name);
uint32_t levels_insert(struct levels *levels, uint32_t position);
/* Finds or adds the level. `inner` is the one below it in some CPU's domains, or NO_LEVEL. */
uint32_t levels_named(struct levels *levels, const struct level *named, uint32_t inner);
/* Sets `crosses_caches` of each level whose name is not a guess. */
void levels_find_caches(struct levels *levels, bool powerpc);
uint32_t levels_position(const struct levels *levels, uint32_t id);

#endif
