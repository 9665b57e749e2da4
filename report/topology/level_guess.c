#include "report/topology/level_guess.h"

#define THREADS_A_CORE 2
/* Intel's efficiency cores share an L2 cache in fours. */
#define CPUS_A_CLUSTER 4
/* A POWER9 or later core is two halves, each of every other one of its eight threads. */
#define THREADS_A_POWER_CORE 8
/* No core or cluster has more, so a wider domain holds a whole last-level cache. */
#define MOST_CPUS_BELOW_CACHE 8

/* What a level's spans have looked like so far. */
struct level_spans {
	uint32_t most_cpus;
	uint32_t extent; /* from the first CPU to the last, of a span with the most CPUs */
	uint32_t count;	 /* of different spans */
	bool overlaps, is_cluster;
};

struct level_guess {
	struct levels *levels;
	struct level_spans spans[MAX_LEVELS]; /* by level id */
	struct map level_by_span;	      /* the id plus one */
};

static uint32_t extent(const struct span *span)
{
	return cpuset_last(&span->cpus) - cpuset_next(&span->cpus, 0);
}

static void remember_span(struct level_guess *guess, const struct cpu_domain *domain)
{
	struct level_spans *seen = &guess->spans[domain->level];

	if (map_get(&guess->level_by_span, domain->span->id))
		return;
	map_put(&guess->level_by_span, domain->span->id, domain->level + 1);
	seen->count++;
	if (domain->span->count > seen->most_cpus) {
		seen->most_cpus = domain->span->count;
		seen->extent = extent(domain->span);
	}
}

/*
 * A span of two CPUs may be what is left of a larger domain. It is a core only if its CPUs are as
 * far apart as in other cores.
 */
static bool fits(const struct level_spans *seen, const struct span *span)
{
	return span->count <= seen->most_cpus &&
	       (seen->most_cpus > THREADS_A_CORE || extent(span) == seen->extent);
}

/*
 * After a rebuild, a domain keeps the level of the lowest old domain that has the same span.
 * Only the CPUs that are in both the old and the new partition are compared.
 */
static void inherit(struct hierarchy *hierarchy, const struct hierarchy *before, uint32_t cpu,
		    struct cpuset *common)
{
	const struct span *old_top = hierarchy_partition(before, cpu);
	const struct span *top = hierarchy_partition(hierarchy, cpu);
	uint32_t from = 0;

	if (!old_top || !top)
		return;
	cpuset_copy(common, &top->cpus);
	cpuset_and(common, &old_top->cpus);
	for (uint32_t i = 0; i < hierarchy_cpu(hierarchy, cpu)->nr_domains; i++) {
		struct cpu_domain *domain = hierarchy_domain(hierarchy, cpu, i);

		for (uint32_t j = from; j < hierarchy_cpu(before, cpu)->nr_domains; j++) {
			const struct cpu_domain *old = hierarchy_domain(before, cpu, j);

			if (cpuset_equal_within(&old->span->cpus, &domain->span->cpus, common)) {
				domain->level = old->level;
				from = j + 1;
				break;
			}
		}
	}
}

/*
 * Gives `count` domains the levels at positions `low` to `high` - 1, adding levels if those are too
 * few.
 */
static bool place_between(struct level_guess *guess, struct cpu_domain *domains, uint32_t count,
			  uint32_t low, uint32_t high)
{
	struct levels *levels = guess->levels;
	const bool at_top = high == levels->len;

	for (; high - low < count; high++)
		if (levels_insert(levels, at_top ? high : low) == NO_LEVEL)
			return false;
	for (uint32_t i = 0; i < count; i++, low++) {
		while (high - low > count - i &&
		       !fits(&guess->spans[levels->order[low]], domains[i].span))
			low++;
		domains[i].level = levels->order[low];
	}
	return true;
}

/*
 * On a hybrid x86, some cores have two threads and the others form clusters, all under one cache.
 * A CPU of either kind has as many domains, so the clusters need a level to be added.
 */
static bool place_cluster(struct level_guess *guess, struct cpu_domain *domains, uint32_t count)
{
	struct levels *levels = guess->levels;
	const struct level_spans *lowest = &guess->spans[levels->order[0]];
	const struct span *span = domains[0].span;

	if (count < 2 || levels->len < 2 || domains[0].level != NO_LEVEL ||
	    map_get(&guess->level_by_span, span->id) || lowest->most_cpus != THREADS_A_CORE ||
	    lowest->count < 2 || span->count != CPUS_A_CLUSTER ||
	    extent(span) != CPUS_A_CLUSTER - 1 ||
	    map_get(&guess->level_by_span, domains[1].span->id) != levels->order[1] + 1)
		return true;
	domains[0].level = levels_insert(levels, 1);
	if (domains[0].level == NO_LEVEL)
		return false;
	guess->spans[domains[0].level].is_cluster = true;
	return true;
}

static bool place_cpu(struct level_guess *guess, struct cpu_domain *domains, uint32_t count)
{
	const struct levels *levels = guess->levels;
	uint32_t placed = 0, low = 0;

	if (!place_cluster(guess, domains, count))
		return false;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t level = domains[i].level;

		if (level == NO_LEVEL)
			level = (uint32_t)map_get(&guess->level_by_span, domains[i].span->id) - 1;
		if (level == NO_LEVEL || levels_position(levels, level) < low)
			continue;
		if (!place_between(guess, domains + placed, i - placed, low,
				   levels_position(levels, level)))
			return false;
		domains[i].level = level;
		low = levels_position(levels, level) + 1;
		placed = i + 1;
	}
	if (!place_between(guess, domains + placed, count - placed, low, levels->len))
		return false;
	for (uint32_t i = 0; i < count; i++)
		remember_span(guess, &domains[i]);
	return true;
}

/* Only NUMA domains overlap: a member of one has another span at the same level. */
static void find_overlaps(struct level_guess *guess, const struct hierarchy *hierarchy)
{
	vec_for_each(domain, &hierarchy->domains) {
		const uint32_t ends[] = { cpuset_next(&domain->span->cpus, 0),
					  cpuset_last(&domain->span->cpus) };

		array_for_each(end, ends) {
			const struct span *other = hierarchy_span(hierarchy, *end, domain->level);

			guess->spans[domain->level].overlaps |= other && other != domain->span;
		}
	}
}

static bool looks_like_power(const struct level_guess *guess)
{
	const struct levels *levels = guess->levels;
	const struct level_spans *half = &guess->spans[levels->order[0]];
	const struct level_spans *core = &guess->spans[levels->order[1]];

	/* With only two levels, it could be two sockets whose CPUs are numbered in turn. */
	return levels->len > 2 && half->most_cpus == THREADS_A_POWER_CORE / 2 &&
	       half->extent == THREADS_A_POWER_CORE - 2 && core->most_cpus == THREADS_A_POWER_CORE;
}

static void guess_names(const struct level_guess *guess, const char **names)
{
	static const char *const usual[] = { "SMT", "MC", "PKG", "NUMA" };
	const struct levels *levels = guess->levels;
	const bool power = looks_like_power(guess);
	const struct level_spans *lowest = &guess->spans[levels->order[0]];
	size_t next = (lowest->most_cpus > THREADS_A_CORE && !power) || levels->len == 1;

	for (uint32_t i = 0; i < levels->len; i++) {
		const struct level_spans *spans = &guess->spans[levels->order[i]];

		if (spans->overlaps)
			next = ARRAY_SIZE(usual);
		next = MIN(next, ARRAY_SIZE(usual) - 1);
		if (spans->is_cluster)
			names[i] = "CLS";
		else if (power && i == 1)
			names[i] = "CACHE";
		else
			names[i] = usual[next++];
	}
}

static void name_levels(const struct level_guess *guess, const struct level_names *user)
{
	struct levels *levels = guess->levels;
	const bool by_user = user->len == levels->len;
	const char *names[MAX_LEVELS] = { 0 };

	guess_names(guess, names);
	for (uint32_t i = 0; i < levels->len; i++) {
		struct level *level = &levels->at[levels->order[i]];
		struct level named = { 0 };
		uint32_t repeat = 0;

		if (level->origin != NAME_GUESSED && level->origin != NAME_USER)
			continue;
		/* Clear the names from this level up, so that the search below finds them free. */
		for (uint32_t j = i; j < levels->len; j++)
			if (levels->at[levels->order[j]].origin == level->origin)
				levels->at[levels->order[j]].name[0] = '\0';
		do
			level_set_name(&named, by_user ? user->at[i] : names[i], repeat++,
				       by_user ? NAME_USER : NAME_GUESSED);
		while (levels_find(levels, named.name) != NO_LEVEL);
		*level = named;
	}
}

/* The names are too doubtful for this, so it goes by what the spans alone prove. */
static void find_caches(const struct level_guess *guess)
{
	struct levels *levels = guess->levels;
	bool crosses = false;

	for (uint32_t i = 0; i < levels->len; i++) {
		const struct level_spans *spans = &guess->spans[levels->order[i]];

		crosses |= spans->overlaps;
		levels->at[levels->order[i]].crosses_caches = crosses;
		crosses |= spans->most_cpus > MOST_CPUS_BELOW_CACHE;
	}
}

bool level_guess_apply(struct levels *levels, struct hierarchy *hierarchy,
		       const struct hierarchy *old, const struct level_names *user_names)
{
	struct level_guess guess = { .levels = levels };
	AUTO_CPUSET struct cpuset scratch = { 0 };
	const uint32_t known_levels = levels->len;
	bool placed = true;

	vec_for_each(domain, &old->domains)
		remember_span(&guess, domain);
	for (uint32_t cpu = 0; cpu < hierarchy->cpus.len; cpu++)
		inherit(hierarchy, old, cpu, &scratch);
	for (uint32_t length = MAX_DOMAINS; length; length--)
		for (uint32_t cpu = 0; placed && cpu < hierarchy->cpus.len; cpu++)
			if (hierarchy->cpus.at[cpu].nr_domains == length)
				placed = place_cpu(&guess, hierarchy_domain(hierarchy, cpu, 0),
						   length);
	if (placed && levels->len > known_levels) {
		find_overlaps(&guess, hierarchy);
		name_levels(&guess, user_names);
		find_caches(&guess);
	}
	map_free(&guess.level_by_span);
	return placed;
}
