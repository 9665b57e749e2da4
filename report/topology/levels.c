#include "report/topology/levels.h"

#include <stdio.h>
#include <strings.h>

#define RANKS_A_NAME 100

const char *const name_origin_names[] = {
	[NAME_KERNEL] = "kernel",     [NAME_USER] = "user",	  [NAME_DEBUGFS] = "debugfs",
	[NAME_TOPOLOGY] = "topology", [NAME_GUESSED] = "guessed",
};

void level_set_name(struct level *level, const char *name, uint32_t repeat, enum name_origin origin)
{
	if (repeat)
		snprintf(level->name, sizeof(level->name), "%s%u", name, repeat + 1);
	else
		memccpy(level->name, name, '\0', sizeof(level->name) - 1);
	level->origin = origin;
}

const char *level_mark(const struct level *level)
{
	return level->origin == NAME_GUESSED ? "?" : "";
}

void level_put_name(struct buf *out, const struct level *level)
{
	buf_puts(out, level->name);
	buf_puts(out, level_mark(level));
}

unsigned level_name_rank(const char *name)
{
	static const char *const known[] = { "SMT",    "CLS", "CACHE", "MC",   "BOOK",
					     "DRAWER", "DIE", "PKG",   "NODE", "NUMA" };

	for (unsigned i = 0; i < ARRAY_SIZE(known); i++) {
		struct substr rest = substr_of(name);
		uint64_t repeat = 0;

		if (substr_skip(&rest, known[i]) && (!rest.len || substr_to_u64(rest, &repeat)))
			return (i + 1) * RANKS_A_NAME + (unsigned)MIN(repeat, RANKS_A_NAME - 1);
	}
	return 0;
}

bool level_names_agree(const char *a, const char *b)
{
	return !strcasecmp(strcasecmp(a, "DIE") ? a : "PKG", strcasecmp(b, "DIE") ? b : "PKG");
}

uint32_t levels_find(const struct levels *levels, const char *name)
{
	for (uint32_t id = 0; id < levels->len; id++)
		if (streq(levels->at[id].name, name))
			return id;
	return NO_LEVEL;
}

uint32_t levels_insert(struct levels *levels, uint32_t position)
{
	if (levels->len == MAX_LEVELS)
		return NO_LEVEL;
	memmove(&levels->order[position + 1], &levels->order[position],
		(levels->len - position) * sizeof(*levels->order));
	levels->order[position] = levels->len;
	levels->at[levels->len] = (struct level){ .origin = NAME_GUESSED };
	return levels->len++;
}

uint32_t levels_position(const struct levels *levels, uint32_t id)
{
	uint32_t position = 0;

	while (levels->order[position] != id)
		position++;
	return position;
}

uint32_t levels_named(struct levels *levels, const struct level *named, uint32_t inner)
{
	uint32_t id = levels_find(levels, named->name), position;

	if (id != NO_LEVEL)
		return id;
	position = inner == NO_LEVEL ? 0 : levels_position(levels, inner) + 1;
	while (position < levels->len && level_name_rank(levels->at[levels->order[position]].name) <
						 level_name_rank(named->name))
		position++;
	id = levels_insert(levels, position);
	if (id != NO_LEVEL)
		levels->at[id] = *named;
	return id;
}

/* powerpc_topology[] has the last-level cache at CACHE, below MC. Everywhere else it is MC. */
void levels_find_caches(struct levels *levels, bool powerpc)
{
	const bool below_mc = powerpc || levels_find(levels, "CACHE") != NO_LEVEL;
	const unsigned cache_rank = level_name_rank(below_mc ? "CACHE" : "MC");

	for (uint32_t id = 0; id < levels->len; id++)
		if (levels->at[id].origin != NAME_GUESSED)
			levels->at[id].crosses_caches =
				level_name_rank(levels->at[id].name) / RANKS_A_NAME >
				cache_rank / RANKS_A_NAME;
}
