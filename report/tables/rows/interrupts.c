/* A row for each interrupt and softirq that came on the selected CPUs, the most frequent first. */
#include "report/sources/interrupts.h"
#include "report/tables/table.h"

struct records {
	struct interrupts list;
	struct counter counter;
};

static const struct interrupt *interrupt_of(const struct row *row)
{
	return row->record;
}

static void put_label(struct buf *out, const struct row *row, size_t list_width, bool ascii)
{
	(void)list_width;
	text_put_safe(out, interrupt_of(row)->name, ascii);
}

static void get_name(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, interrupt_of(row)->name);
}

static void get_description(const struct row *row, struct datum *datum)
{
	datum_set_text(datum, interrupt_of(row)->description);
}

static void get_count(const struct row *row, struct datum *datum)
{
	datum_set_number(datum, true, interrupt_of(row)->count);
}

static void get_cpus(const struct row *row, struct datum *datum)
{
	datum->kind = DATUM_CPUS;
	cpuset_copy(&datum->cpus, &interrupt_of(row)->cpus);
}

static const struct identity_column identity[] = {
	{ get_name, "name", "name" },
	{ get_count, "count" },
	{ get_cpus, "cpus", "cpus", "CPUS", .trailing = true },
	{ get_description, "description", "description", "DESCRIPTION", .in_label = " ",
	  .trailing = true },
	{ 0 },
};

static const struct row_kind interrupt_row = {
	.rank = RANK_OTHER,
	.owner = OF_INTERRUPT,
	.put_label = put_label,
	.identity = identity,
};

static void build(struct table *table)
{
	const struct selection selection = view_selection(table->view);
	struct records *records = xcalloc(1, sizeof(*records));

	records->counter = interrupts_counter(selection.account);
	interrupts_list(&records->list, &selection, selection.filter);
	table->records = records;
	table->nr_records = records->list.len;
}

static void make_row(struct table *table, size_t index, struct row *row)
{
	const struct records *records = table->records;
	const struct interrupt *interrupt = &records->list.at[index];

	row->record = interrupt;
	row->member = interrupt->number;
	row->scope = view_member(table->view,
				 (struct scope_member){ &records->counter, &interrupt->count, 1,
							records->list.is_bound });
}

static void free_records(void *records)
{
	interrupts_free(&((struct records *)records)->list);
	free(records);
}

static const char *const usual_columns[] = { "interrupts", NULL };

const struct table_kind interrupt_table = {
	.name = "interrupt",
	.key = "interrupts",
	.obeys = OBEYS_COLUMNS,
	.heading = "INTERRUPT",
	.rows = &interrupt_row,
	.usual_columns = usual_columns,
	.requested_owners = OF_INTERRUPT,
	.build = build,
	.add_notes = interrupts_note_sampling,
	.make_row = make_row,
	.free_records = free_records,
};
