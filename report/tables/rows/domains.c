/*
 * The tree is a trie of each CPU's domains, outermost first. So spans that overlap need no special
 * case.
 */
#include "report/tables/rows/domains.h"

#include "report/tables/core_text.h"
#include "report/tables/rows/cpus.h"

#define ROOT 0

static void put_total_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)row, (void)list_width, (void)ascii;
	buf_puts(out, "total");
}

const struct row_kind total_row = {
	.rank = RANK_TOTAL,
	.owner = OF_CPU,
	.has_all_cpus = true,
	.put_label = put_total_label,
};

static void put_cpus(struct buf *out, const struct row *row, size_t list_width)
{
	AUTO_CPUSET struct cpuset cpus = { 0 };

	scope_cpuset(&row->scope, &cpus);
	cpuset_put_short(out, &cpus, list_width);
}

static void put_domain_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)ascii;
	level_put_name(out, &row->scope.account->levels.at[row->scope.level]);
	buf_putc(out, ' ');
	put_cpus(out, row, list_width);
	put_common_traits(out, &row->scope);
	if (row->scope.nr_cpus == row->span->count)
		return;
	buf_puts(out, " (spans ");
	cpuset_put_short(out, &row->span->cpus, list_width);
	buf_putc(out, ')');
}

static void get_id(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, row->id);
}

static const struct identity_column domain_identity[] = {
	{ get_id, "id" },
	{ row_get_parent, "parent" },
	{ row_get_level, "level", "level" },
	{ row_get_span, "span", "span" },
	{ row_get_cpus, "cpus", "cpus" },
	{ 0 },
};

static const struct row_kind domain_row = {
	.rank = RANK_DOMAIN,
	.owner = OF_DOMAIN,
	.has_cpu_total = true,
	.put_label = put_domain_label,
	.identity = domain_identity,
};

static void put_outside_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)ascii;
	put_cpus(out, row, list_width);
	put_common_traits(out, &row->scope);
	buf_putc(out, ' ');
	put_cpu_state(out, row_cpu(row));
}

static const struct identity_column outside_identity[] = {
	{ row_get_state, NULL, "level" },
	{ row_get_cpus, NULL, "cpus" },
	{ 0 },
};

/* CPUs that are outside the tree for one reason. */
static const struct row_kind outside_row = {
	.rank = RANK_OUTSIDE,
	.owner = OF_CPU,
	.put_label = put_outside_label,
	.identity = outside_identity,
};

/* Gaps in the numbering. They may not be CPUs at all, so data leaves them out. */
static const struct row_kind absent_row = {
	.rank = RANK_OUTSIDE,
	.owner = OF_CPU,
	.put_label = put_outside_label,
};

struct node {
	const struct row_kind *kind;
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
		child = add_child(trie, parent, (struct node){ &domain_row, domain });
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
		add_child(trie, node, (struct node){ &cpu_row, .cpu = cpu });
}

/* `first` is where the nodes beside the tree begin. */
static void insert_outside(struct trie *trie, uint32_t cpu, uint32_t first)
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
		group = add_child(
			trie, ROOT,
			(struct node){ mine->state == CPU_ABSENT ? &absent_row : &outside_row,
				       .cpu = cpu });
	add_child(trie, group, (struct node){ &cpu_row, .cpu = cpu });
}

static void emit(struct table *table, const struct trie *trie, const struct node *node,
		 uint32_t parent, const struct scope *total)
{
	const size_t first = table->cpus.len, index = table->rows.len;
	struct scope scope = scope_narrow(total, table->cpus.at + first, 1);

	if (node->kind == &cpu_row) {
		*vec_add(&table->cpus) = node->cpu;
		if (trie->options & TREE_CPUS)
			table_add(table, &cpu_row, parent, scope);
		return;
	}
	if (node->kind == &domain_row) {
		scope.level = node->domain.level;
		scope.partial = view_lacks_cpus(trie->view, node->domain.span);
	}
	table_add(table, node->kind, parent, scope)->span = node->domain.span;
	for (uint32_t child = node->first_child; child; child = trie->nodes.at[child].next)
		emit(table, trie, &trie->nodes.at[child], (uint32_t)index, total);
	table->rows.at[index].scope.nr_cpus = (uint32_t)(table->cpus.len - first);
}

void table_build_tree(struct table *table, const struct view *view, unsigned options)
{
	const struct hierarchy *hierarchy = &view->account->hierarchy;
	const struct scope total = view_total(view);
	struct trie trie = { .view = view, .options = options };
	uint32_t first_outside;

	table->kind = &domain_table;
	table->view = view;
	vec_extend(&trie.nodes, 1);
	vec_for_each(cpu, &view->cpus)
		insert_balanced(&trie, *cpu);
	first_outside = (uint32_t)trie.nodes.len;
	vec_for_each(cpu, &view->cpus)
		if (!hierarchy_cpu(hierarchy, *cpu)->nr_domains && view->level == ALL_LEVELS)
			insert_outside(&trie, *cpu, first_outside);

	if (options & TREE_ALWAYS_TOTAL ||
	    (options & TREE_TOTAL &&
	     trie.nodes.at[ROOT].first_child != trie.nodes.at[ROOT].last_child))
		table_add(table, &total_row, NO_ROW, total);
	/* Reserved at once, as the scopes point into it. */
	vec_reserve(&table->cpus, view->cpus.len);
	for (uint32_t top = trie.nodes.at[ROOT].first_child; top; top = trie.nodes.at[top].next)
		emit(table, &trie, &trie.nodes.at[top], NO_ROW, &total);
	vec_free(&trie.nodes);
	map_free(&trie.child_by_key);
}

static void build(struct table *table)
{
	table_build_tree(table, table->view, 0);
}

static const char *const usual_columns[] = {
	"wait_ns", "wait_per_slice_ns", "attempts", "failed", "pulled", NULL,
};

static const char *const traced_columns[] = { "wait_ns",  "wait_p99_ns", "wait_max_ns", "wasted_ns",
					      "attempts", "failed",	 "pulled",	NULL };

const struct table_kind domain_table = {
	.name = "domain",
	.key = "domains",
	.obeys = OBEYS_LEVEL | OBEYS_COLUMNS,
	.heading = "DOMAIN",
	.in_every_report = true,
	.rows = &domain_row,
	.usual_columns = usual_columns,
	.traced_columns = traced_columns,
	.owners = OF_CPU | OF_DOMAIN,
	.requested_owners = OF_CPU | OF_DOMAIN,
	.build = build,
};
