/* The tree is the trie of the CPUs' chains, outermost first, so overlapping spans just work. */
#include "report/tables/table.h"

#define ROOT 0

struct node {
	enum row_kind kind;
	struct cpu_domain domain;
	uint32_t cpu;
	uint32_t first_child, last_child, next; /* ROOT ends a list */
};

struct trie {
	VEC(struct node) nodes;
	struct map child_by_key;
	const struct view *view;
	unsigned options;
};

static uint32_t add_child(struct trie *trie, uint32_t parent, struct node node)
{
	const uint32_t child = (uint32_t)trie->nodes.len;
	struct node *above;

	*vec_add(&trie->nodes) = node;
	above = &trie->nodes.at[parent];
	if (above->last_child)
		trie->nodes.at[above->last_child].next = child;
	else
		above->first_child = child;
	above->last_child = child;
	return child;
}

static uint32_t descend(struct trie *trie, uint32_t parent, struct cpu_domain domain)
{
	const uint64_t key =
		(uint64_t)parent << 38 | (uint64_t)domain.level << 32 | domain.span->id;
	uint32_t child = (uint32_t)map_get(&trie->child_by_key, key);

	if (!child) {
		child = add_child(trie, parent, (struct node){ ROW_DOMAIN, domain });
		map_put(&trie->child_by_key, key, child);
	}
	return child;
}

static void insert_balanced(struct trie *trie, uint32_t cpu)
{
	const struct hierarchy *hierarchy = &trie->view->account->hierarchy;
	uint32_t node = ROOT;

	for (uint32_t i = hierarchy_cpu(hierarchy, cpu)->nr_domains; i--;)
		if (view_shows_level(trie->view, hierarchy_domain(hierarchy, cpu, i)->level))
			node = descend(trie, node, *hierarchy_domain(hierarchy, cpu, i));
	if (node != ROOT)
		add_child(trie, node, (struct node){ ROW_CPU, .cpu = cpu });
}

/* `first` is where the nodes beside the tree begin. */
static void insert_outsider(struct trie *trie, uint32_t cpu, uint32_t first)
{
	const struct hierarchy *hierarchy = &trie->view->account->hierarchy;
	const struct hierarchy_cpu *mine = hierarchy_cpu(hierarchy, cpu);
	uint32_t group = first < trie->nodes.len ? first : ROOT;

	for (; group; group = trie->nodes.at[group].next) {
		const struct hierarchy_cpu *theirs =
			hierarchy_cpu(hierarchy, trie->nodes.at[group].cpu);

		if (theirs->state == mine->state && theirs->reason == mine->reason)
			break;
	}
	if (!group)
		group = add_child(trie, ROOT, (struct node){ ROW_OUTSIDE, .cpu = cpu });
	add_child(trie, group, (struct node){ ROW_CPU, .cpu = cpu });
}

static void emit(struct table *table, const struct trie *trie, const struct node *node,
		 uint32_t parent, const struct scope *total)
{
	const size_t first = table->members.len, index = table->rows.len;
	struct scope scope = scope_narrow(total, table->members.at + first, 1);

	if (node->kind == ROW_CPU) {
		*vec_add(&table->members) = node->cpu;
		if (trie->options & TREE_CPUS)
			table_add(table, ROW_CPU, parent, scope);
		return;
	}
	if (node->kind == ROW_DOMAIN) {
		scope.level = node->domain.level;
		scope.partial = view_lacks_cpus(trie->view, node->domain.span);
	}
	table_add(table, node->kind, parent, scope)->span = node->domain.span;
	for (uint32_t child = node->first_child; child; child = trie->nodes.at[child].next)
		emit(table, trie, &trie->nodes.at[child], (uint32_t)index, total);
	table->rows.at[index].scope.nr_cpus = (uint32_t)(table->members.len - first);
}

void table_tree(struct table *table, const struct view *view, unsigned options)
{
	const struct hierarchy *hierarchy = &view->account->hierarchy;
	const struct scope total = view_total(view);
	struct trie trie = { .view = view, .options = options };
	uint32_t outsiders;

	vec_extend(&trie.nodes, 1);
	vec_for_each(cpu, &view->cpus)
		insert_balanced(&trie, *cpu);
	outsiders = (uint32_t)trie.nodes.len;
	vec_for_each(cpu, &view->cpus)
		if (!hierarchy_cpu(hierarchy, *cpu)->nr_domains && view->level == ALL_LEVELS)
			insert_outsider(&trie, *cpu, outsiders);

	if (options & TREE_ALWAYS_TOTAL ||
	    (options & TREE_TOTAL &&
	     trie.nodes.at[ROOT].first_child != trie.nodes.at[ROOT].last_child))
		table_add(table, ROW_TOTAL, NO_ROW, total);
	/* Reserved at once, as the scopes point into it. */
	vec_reserve(&table->members, view->cpus.len);
	for (uint32_t top = trie.nodes.at[ROOT].first_child; top; top = trie.nodes.at[top].next)
		emit(table, &trie, &trie.nodes.at[top], NO_ROW, &total);
	vec_free(&trie.nodes);
	map_free(&trie.child_by_key);
}
