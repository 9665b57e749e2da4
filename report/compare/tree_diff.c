#include "report/compare/tree_diff.h"

#include "report/compare/level_match.h"

#define SPAN_WIDTH 24
#define NR_SIDES 2

const char *const tree_change_names[] = {
	[CHANGE_ADDED] = "added",
	[CHANGE_REMOVED] = "removed",
	[CHANGE_SPANS] = "spans",
};

struct tree_pair {
	struct tree_differences *differences;
	size_t tree;
	const struct view *views[NR_SIDES];
	struct cpuset common; /* the selected CPUs whose domains both inputs have */
};

/* The message follows a phrase for the CPUs. */
static void add(struct tree_pair *pair, enum tree_change change, const struct level *level,
		const struct cpuset *cpus, const char *message)
{
	struct tree_difference *difference;
	struct buf text = { 0 };

	if (cpuset_empty(cpus))
		return;
	cpuset_put_phrase(&text, cpus);
	buf_puts(&text, message);
	difference = vec_add(pair->differences);
	*difference =
		(struct tree_difference){ pair->tree, change, level ? xstrdup(level->name) : NULL,
					  .message = buf_take(&text) };
	cpuset_copy(&difference->cpus, cpus);
}

static void add_only_in(struct tree_pair *pair, size_t side, const struct level *level,
			const struct cpuset *cpus)
{
	const bool one = cpuset_count(cpus) == 1;
	AUTO_BUF struct buf message = { 0 };

	if (level) {
		buf_puts(&message, one ? " has " : " have ");
		level_put_name(&message, level);
	} else {
		buf_puts(&message, one ? " is online" : " are online");
	}
	buf_printf(&message, " only in tree %zu.", pair->tree + side);
	add(pair, side ? CHANGE_ADDED : CHANGE_REMOVED, level, cpus, buf_str(&message));
}

static const struct hierarchy *hierarchy_of(const struct tree_pair *pair, size_t side)
{
	return &pair->views[side]->account->hierarchy;
}

static void compare_cpus(struct tree_pair *pair)
{
	for (size_t side = 0; side < NR_SIDES; side++) {
		const struct hierarchy *mine = hierarchy_of(pair, side),
				       *other = hierarchy_of(pair, !side);
		AUTO_CPUSET struct cpuset only_here = { 0 };

		vec_for_each(cpu, &pair->views[side]->cpus) {
			if (!cpu_is_online(hierarchy_cpu(mine, *cpu)))
				continue;
			if (cpu_is_online(hierarchy_cpu(other, *cpu)))
				cpuset_add(&pair->common, *cpu);
			else if (!cpuset_has(&other->unlisted, *cpu) && !other->may_lack_cpus)
				cpuset_add(&only_here, *cpu);
		}
		add_only_in(pair, side, NULL, &only_here);
	}
}

static void add_other_spans(struct tree_pair *pair, const struct level *level, const uint32_t *ids,
			    const struct cpuset *cpus)
{
	const uint32_t cpu = cpuset_next(cpus, 0);
	AUTO_BUF struct buf message = { 0 };

	if (cpu == NO_CPU)
		return;
	buf_puts(&message, cpuset_count(cpus) == 1 ? " has another " : " have another ");
	level_put_name(&message, level);
	buf_printf(&message, " span: cpu%u's is ", cpu);
	for (size_t side = 0; side < NR_SIDES; side++) {
		cpuset_put_short(&message,
				 &hierarchy_span(hierarchy_of(pair, side), cpu, ids[side])->cpus,
				 SPAN_WIDTH);
		buf_printf(&message, " in tree %zu%s", pair->tree + side, side ? "." : ", and ");
	}
	add(pair, CHANGE_SPANS, level, cpus, buf_str(&message));
}

/* Lines are lost from the outermost inwards, so one that is as wide shows that this one was not. */
static bool may_have_lost(const struct hierarchy *hierarchy, uint32_t cpu, const struct span *span)
{
	const struct hierarchy_cpu *own = hierarchy_cpu(hierarchy, cpu);

	return own->lost_lines &&
	       (!own->nr_listed ||
		hierarchy_domain(hierarchy, cpu, own->nr_listed - 1)->span->count < span->count);
}

/* `ids` are the level's in each tree, or NO_LEVEL. */
static void compare_level(struct tree_pair *pair, const struct level *level, const uint32_t *ids)
{
	AUTO_CPUSET struct cpuset removed = { 0 }, added = { 0 }, changed = { 0 };

	cpuset_for_each(cpu, &pair->common) {
		const struct span *before = hierarchy_span(hierarchy_of(pair, 0), cpu, ids[0]);
		const struct span *after = hierarchy_span(hierarchy_of(pair, 1), cpu, ids[1]);

		if (before && after && before != after)
			cpuset_add(&changed, cpu);
		else if (before && !after && !may_have_lost(hierarchy_of(pair, 1), cpu, before))
			cpuset_add(&removed, cpu);
		else if (after && !before && !may_have_lost(hierarchy_of(pair, 0), cpu, after))
			cpuset_add(&added, cpu);
	}
	add_only_in(pair, 0, level, &removed);
	add_only_in(pair, 1, level, &added);
	add_other_spans(pair, level, ids, &changed);
}

static void compare_levels(struct tree_pair *pair)
{
	uint32_t ids[NR_SIDES * MAX_LEVELS][NR_SIDES];
	struct level_matcher matcher = { 0 };

	memset(ids, 0xff, sizeof(ids)); /* NO_LEVEL */
	for (size_t side = 0; side < NR_SIDES; side++) {
		const struct view *view = pair->views[side];
		const struct levels *levels = &view->account->levels;
		struct level_key keys[MAX_LEVELS];
		uint32_t shown[MAX_LEVELS];
		size_t indices[MAX_LEVELS], count = 0;

		for (uint32_t i = 0; i < levels->len; i++) {
			if (view_shows_level(view, levels->order[i])) {
				shown[count] = levels->order[i];
				keys[count++] = level_key_of(view, levels->order[i]);
			}
		}
		levels_match(&matcher, keys, count, indices);
		for (size_t i = 0; i < count; i++)
			ids[indices[i]][side] = shown[i];
	}
	for (size_t i = 0; i < matcher.known.len; i++)
		compare_level(pair, &matcher.known.at[i].level, ids[i]);
	vec_free(&matcher.known);
}

void tree_diff(struct tree_differences *differences, const struct view *before,
	       const struct view *after, size_t tree)
{
	struct tree_pair pair = { differences, tree, { before, after } };

	compare_cpus(&pair);
	compare_levels(&pair);
	cpuset_free(&pair.common);
}

void tree_differences_free(struct tree_differences *differences)
{
	vec_for_each(difference, differences) {
		free(difference->level);
		free(difference->message);
		cpuset_free(&difference->cpus);
	}
	vec_free(differences);
}
