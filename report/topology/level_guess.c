#include "report/topology/level_guess.h"

#define THREADS_A_CORE 2

/* What the spans on a rung look like. */
struct rung {
	uint32_t most_cpus;
	uint32_t stride; /* between the CPUs of a pair */
	bool overlaps;
};

struct ladder {
	struct levels *levels;
	struct rung rungs[MAX_LEVELS]; /* by level id */
	struct map level_by_span;      /* the id plus one */
};

static uint32_t extent(const struct span *span)
{
	return cpuset_last(&span->cpus) - cpuset_next(&span->cpus, 0);
}

static void learn(struct ladder *ladder, const struct link *link)
{
	struct rung *rung = &ladder->rungs[link->level];

	if (map_get(&ladder->level_by_span, link->span->id))
		return;
	map_put(&ladder->level_by_span, link->span->id, link->level + 1);
	if (link->span->count > rung->most_cpus) {
		rung->most_cpus = link->span->count;
		rung->stride = extent(link->span);
	}
}

/* Two CPUs left of a larger domain are not siblings unless they are numbered as siblings are. */
static bool fits(const struct rung *rung, const struct span *span)
{
	return span->count <= rung->most_cpus &&
	       (rung->most_cpus > THREADS_A_CORE || extent(span) == rung->stride);
}

/* After a rebuild, a domain keeps the level of the lowest old one that it equals where both reach.
 */
static void inherit(const struct naming *naming, uint32_t cpu, struct cpuset *common)
{
	const struct span *old_top = shape_partition(naming->old, cpu);
	const struct span *top = shape_partition(naming->shape, cpu);
	uint32_t from = 0;

	if (!old_top || !top)
		return;
	cpuset_copy(common, &top->cpus);
	cpuset_and(common, &old_top->cpus);
	for (uint32_t i = 0; i < shape_cpu(naming->shape, cpu)->nr_links; i++) {
		struct link *link = shape_link(naming->shape, cpu, i);

		for (uint32_t j = from; j < shape_cpu(naming->old, cpu)->nr_links; j++) {
			const struct link *old = shape_link(naming->old, cpu, j);

			if (cpuset_equal_within(&old->span->cpus, &link->span->cpus, common)) {
				link->level = old->level;
				from = j + 1;
				break;
			}
		}
	}
}

/* Places `count` links, which have no level yet, on the rungs from `low` to before `high`. */
static bool place_between(struct ladder *ladder, struct link *links, uint32_t count, uint32_t low,
			  uint32_t high)
{
	struct levels *levels = ladder->levels;
	const bool at_top = high == levels->len;

	for (; high - low < count; high++)
		if (levels_insert(levels, at_top ? high : low) == NO_LEVEL)
			return false;
	for (uint32_t i = 0; i < count; i++, low++) {
		while (high - low > count - i &&
		       !fits(&ladder->rungs[levels->order[low]], links[i].span))
			low++;
		links[i].level = levels->order[low];
	}
	return true;
}

static bool place_chain(struct ladder *ladder, struct link *links, uint32_t count)
{
	const struct levels *levels = ladder->levels;
	uint32_t placed = 0, low = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t level = links[i].level;

		if (level == NO_LEVEL)
			level = (uint32_t)map_get(&ladder->level_by_span, links[i].span->id) - 1;
		if (level == NO_LEVEL || levels_position(levels, level) < low)
			continue;
		if (!place_between(ladder, links + placed, i - placed, low,
				   levels_position(levels, level)))
			return false;
		links[i].level = level;
		low = levels_position(levels, level) + 1;
		placed = i + 1;
	}
	if (!place_between(ladder, links + placed, count - placed, low, levels->len))
		return false;
	for (uint32_t i = 0; i < count; i++)
		learn(ladder, &links[i]);
	return true;
}

/* Only NUMA domains overlap: a member of one has another span at the same level. */
static void find_overlaps(struct ladder *ladder, const struct shape *shape)
{
	vec_for_each(link, &shape->links) {
		const uint32_t ends[] = { cpuset_next(&link->span->cpus, 0),
					  cpuset_last(&link->span->cpus) };

		array_for_each(end, ends) {
			const struct span *other = shape_span(shape, *end, link->level);

			ladder->rungs[link->level].overlaps |= other && other != link->span;
		}
	}
}

static void guess_names(const struct ladder *ladder, const char **names)
{
	static const char *const usual[] = { "SMT", "MC", "PKG", "NUMA" };
	const struct levels *levels = ladder->levels;
	const struct rung *lowest = &ladder->rungs[levels->order[0]];
	size_t next = lowest->most_cpus > THREADS_A_CORE || levels->len == 1;

	for (uint32_t i = 0; i < levels->len; i++, next++) {
		if (ladder->rungs[levels->order[i]].overlaps)
			next = ARRAY_SIZE(usual);
		names[i] = usual[MIN(next, ARRAY_SIZE(usual) - 1)];
	}
}

static void name_rungs(const struct ladder *ladder, const struct level_names *user)
{
	struct levels *levels = ladder->levels;
	const bool by_user = user->len == levels->len;
	const char *names[MAX_LEVELS] = { 0 };

	guess_names(ladder, names);
	for (uint32_t i = 0; i < levels->len; i++) {
		struct level *level = &levels->at[levels->order[i]];
		struct level named = { 0 };
		uint32_t repeat = 0;

		if (level->source != NAME_GUESSED && level->source != NAME_USER)
			continue;
		/* Free the names of this rung and those above, then take the first that is free. */
		for (uint32_t j = i; j < levels->len; j++)
			if (levels->at[levels->order[j]].source == level->source)
				levels->at[levels->order[j]].name[0] = '\0';
		do
			level_set_name(&named, by_user ? user->at[i] : names[i], repeat++,
				       by_user ? NAME_USER : NAME_GUESSED);
		while (levels_find(levels, named.name) != NO_LEVEL);
		*level = named;
	}
}

bool ladder_apply(const struct naming *naming)
{
	const struct shape *shape = naming->shape;
	struct ladder ladder = { .levels = naming->levels };
	AUTO_CPUSET struct cpuset scratch = { 0 };
	const uint32_t known_levels = naming->levels->len;
	bool placed = true;

	vec_for_each(link, &naming->old->links)
		learn(&ladder, link);
	for (uint32_t cpu = 0; cpu < shape->cpus.len; cpu++)
		inherit(naming, cpu, &scratch);
	for (uint32_t length = MAX_DOMAINS; length; length--)
		for (uint32_t cpu = 0; placed && cpu < shape->cpus.len; cpu++)
			if (shape->cpus.at[cpu].nr_links == length)
				placed = place_chain(&ladder, shape_link(shape, cpu, 0), length);
	if (placed && naming->levels->len > known_levels) {
		find_overlaps(&ladder, shape);
		name_rungs(&ladder, naming->user_names);
	}
	map_free(&ladder.level_by_span);
	return placed;
}
