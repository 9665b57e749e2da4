#include "report/hierarchy_notes.h"

#define MOST_PARTS_NAMED 4
#define PART_WIDTH 24

/* The CPU's lowest domain above the level, or NULL. */
static const struct cpu_domain *domain_above(const struct account *account, uint32_t cpu,
					     uint32_t level)
{
	const struct levels *levels = &account->levels;

	for (uint32_t i = 0; i < hierarchy_cpu(&account->hierarchy, cpu)->nr_domains; i++) {
		const struct cpu_domain *domain = hierarchy_domain(&account->hierarchy, cpu, i);

		if (levels_position(levels, domain->level) > levels_position(levels, level))
			return domain;
	}
	return NULL;
}

static void note_missing_level(const struct view *view, uint32_t level, bool outermost_only,
			       struct notes *notes)
{
	const struct hierarchy *hierarchy = &view->account->hierarchy;
	AUTO_CPUSET struct cpuset have = { 0 }, spanned = { 0 }, inner = { 0 }, outermost = { 0 };
	const struct level *named = &view->account->levels.at[level];
	const struct span *last = NULL;

	for (uint32_t cpu = 0; cpu < hierarchy->cpus.len; cpu++) {
		const struct span *span = hierarchy_span(hierarchy, cpu, level);

		if (span)
			cpuset_add(&have, cpu);
		if (span && span != last)
			cpuset_or(&spanned, &span->cpus);
		last = span;
	}
	vec_for_each(cpu, &view->cpus) {
		const struct cpu_domain *above;

		if (cpuset_has(&have, *cpu) || !hierarchy_partition(hierarchy, *cpu) ||
		    hierarchy_cpu(hierarchy, *cpu)->lost_lines)
			continue;
		above = domain_above(view->account, *cpu, level);
		if (above && cpuset_intersects(&above->span->cpus, &have))
			cpuset_add(&inner, *cpu);
		else if (!above && cpuset_has(&spanned, *cpu))
			cpuset_add(&outermost, *cpu);
	}
	if (!cpuset_empty(&inner) && !outermost_only)
		notes_add(notes, "missing-level", &inner,
			  "%s no %s%s domain, though others under the same parent do.",
			  cpuset_count(&inner) == 1 ? "has" : "have", named->name,
			  level_mark(named));
	if (!cpuset_empty(&outermost))
		notes_add(notes, "missing-level", &outermost,
			  "%s no %s%s domain, and so cannot pull from that far, though other CPUs' "
			  "masks at that level include them.",
			  cpuset_count(&outermost) == 1 ? "has" : "have", named->name,
			  level_mark(named));
}

void note_missing_levels(const struct view *view, bool outermost_only, struct notes *notes)
{
	const struct levels *levels = &view->account->levels;

	for (uint32_t i = 0; i < levels->len; i++)
		if (view_shows_level(view, levels->order[i]))
			note_missing_level(view, levels->order[i], outermost_only, notes);
}

struct parts {
	struct cpuset *at;
	size_t len, cap;
};

/* Outermost spans can overlap, so a span joins all the parts that it touches. */
static void join_part(struct parts *parts, const struct cpuset *span)
{
	struct cpuset *first = NULL;
	size_t kept = 0;

	vec_for_each(part, parts) {
		const bool touches = cpuset_intersects(part, span);

		if (touches && first) {
			cpuset_or(first, part);
			cpuset_free(part);
			continue;
		}
		parts->at[kept] = *part;
		first = touches ? &parts->at[kept] : first;
		kept++;
	}
	parts->len = kept;
	cpuset_or(first ? first : vec_add(parts), span);
}

void note_unjoined_cpus(const struct view *view, struct notes *notes)
{
	const struct hierarchy *hierarchy = &view->account->hierarchy;
	AUTO_BUF struct buf list = { 0 };
	const struct span *last = NULL;
	struct parts parts = { 0 };
	bool any_cut = false;

	vec_for_each(cpu, &view->cpus) {
		const struct span *top = hierarchy_partition(hierarchy, *cpu);

		any_cut |= hierarchy_cpu(hierarchy, *cpu)->cut;
		if (top && top != last)
			join_part(&parts, &top->cpus);
		last = top;
	}
	for (size_t i = 0; i < MIN(parts.len, MOST_PARTS_NAMED); i++) {
		buf_puts(&list, i ? "; " : "");
		cpuset_put_short(&list, &parts.at[i], PART_WIDTH);
	}
	if (parts.len > 1 && !any_cut)
		notes_add(notes, "unjoined-cpus", NULL,
			  "No domain%s joins these %zu sets of CPUs: %s%s. Without one, the "
			  "balancer moves no task between them.",
			  view->account->info->kind == INPUT_TEXT ? " in the input" : "", parts.len,
			  buf_str(&list), parts.len > MOST_PARTS_NAMED ? "; ..." : "");
	vec_for_each(part, &parts)
		cpuset_free(part);
	vec_free(&parts);
}
