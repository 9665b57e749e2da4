#include "report/tables/table.h"

void table_build(struct table *table, const struct table_kind *kind, const struct view *view)
{
	table->kind = kind;
	table->view = view;
	kind->build(table);
}

void table_build_parts(struct table *parts, const struct row *row)
{
	parts->view = row->view;
	parts->rows.len = parts->values.len = 0;
	row->kind->add_parts(parts, row);
}

void table_free(struct table *table)
{
	if (table->records)
		table->kind->free_records(table->records);
	vec_free(&table->rows);
	vec_free(&table->cpus);
	vec_free(&table->values);
	vec_free(&table->order);
	*table = (struct table){ 0 };
}

static struct row new_row(const struct table *table, const struct row_kind *kind, size_t id,
			  uint32_t parent)
{
	return (struct row){
		kind,	   table->view, .id = (uint32_t)id, .parent_id = parent, .parent = parent,
		.size = 1, .last = true
	};
}

struct row *table_add(struct table *table, const struct row_kind *kind, uint32_t parent,
		      struct scope scope)
{
	struct row row = new_row(table, kind, table->rows.len, parent);
	uint32_t sibling = row.id - 1;

	while (sibling != NO_ROW && sibling != parent && table->rows.at[sibling].parent != parent)
		sibling = table->rows.at[sibling].parent;
	if (sibling != parent && sibling != NO_ROW)
		table->rows.at[sibling].last = false;
	for (uint32_t above = parent; above != NO_ROW;
	     above = table->rows.at[above].parent, row.depth++)
		table->rows.at[above].size++;
	row.scope = scope;
	*vec_add(&table->rows) = row;
	return vec_last(&table->rows);
}

const struct row *table_row(struct table *table, size_t index)
{
	if (!table->nr_records)
		return &table->rows.at[index];
	table->current = new_row(table, table->kind->rows,
				 table->order.len ? table->order.at[index] : index, NO_ROW);
	table->kind->make_row(table, table->current.id, &table->current);
	return &table->current;
}

void table_make_rows(struct table *table)
{
	for (size_t i = 0; i < table->nr_records; i++)
		*vec_add(&table->rows) = *table_row(table, i);
	table->nr_records = 0;
}

uint32_t table_depth(const struct table *table)
{
	uint32_t deepest = 0;

	vec_for_each(row, &table->rows)
		deepest = MAX(deepest, row->depth);
	return deepest;
}

static void put_indent(struct buf *out, const struct table *table, const struct row *row,
		       bool ascii)
{
	if (!row->depth)
		return;
	put_indent(out, table, &table->rows.at[row->parent], ascii);
	buf_puts(out, row->last ? "   " : ascii ? "|  " : "│  ");
}

void table_put_tree_prefix(struct buf *out, const struct table *table, const struct row *row,
			   bool ascii)
{
	static const char *const branches[2][2] = { { "├─ ", "└─ " }, { "|- ", "`- " } };

	if (!row->depth)
		return;
	put_indent(out, table, &table->rows.at[row->parent], ascii);
	buf_puts(out, branches[ascii][row->last]);
}
