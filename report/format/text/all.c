#include "report/format/text/all.h"

#include "report/format/text/table.h"
#include "report/tables/order.h"
#include "report/tables/rows/cpus.h"
#include "report/tables/rows/domains.h"
#include "report/tables/table_columns.h"

#define LIST_WIDTH 18

/* Prints a section for the machine or for a CPU: its own counters, then a column for each level. */
struct section {
	struct printer *printer;
	struct column_list of_cpu, of_domain;
	struct table domains;
	VEC(struct scope) levels;
	struct grid grid;
	struct buf text;
};

static void choose_columns(struct section *section, const struct view *view)
{
	struct column_list chosen = { 0 };

	vec_for_each(field, &view->fields)
		*vec_add(&chosen) = *field;
	vec_for_each(column, &view->columns->all)
		if (!view->fields.len && (*column)->kind == COLUMN_COUNTER &&
		    column_exists(*column) && !((*column)->expr->owners & OF_MEMBERS))
			*vec_add(&chosen) = *column;
	if (!view->fields.len)
		requested_columns(view, OF_CPU | OF_DOMAIN, &chosen);
	vec_for_each(column, &chosen)
		*vec_add((*column)->expr->owners == OF_DOMAIN ? &section->of_domain
							      : &section->of_cpu) =
			view_shown_column(view, *column);
	vec_free(&chosen);
}

static void add_counter(struct section *section, const struct column *column,
			const struct scope *scopes, size_t count)
{
	section->text.len = 0;
	buf_puts(&section->text, "  ");
	text_put_safe(&section->text, column->key, section->printer->ascii);
	grid_add_left(&section->grid, TEXT_PLAIN, substr_of_buf(&section->text));
	for (size_t i = 0; i < count; i++) {
		const struct value value = column_value(column, &scopes[i]);

		/* A large machine has a million of these, and nearly all are plain counts. */
		if (column->kind == COLUMN_COUNTER && value.kind == VALUE_COUNT && !value.bound)
			grid_add_count(&section->grid, value.count);
		else
			grid_add_value(&section->grid, column->unit, value, PRECISION_EXACT);
	}
	grid_end_row(&section->grid);
}

/* Heads a column with the section's text. */
static void add_level(struct section *section, struct scope scope)
{
	if (!section->levels.len)
		grid_add(&section->grid, TEXT_PLAIN, substr_of(""));
	grid_add(&section->grid, TEXT_BOLD, substr_of_buf(&section->text));
	*vec_add(&section->levels) = scope;
}

static void add_machine_levels(struct section *section, const struct row *total)
{
	const struct levels *levels = &total->scope.account->levels;

	for (uint32_t i = 0; i < levels->len; i++) {
		if (!view_shows_level(total->view, levels->order[i]))
			continue;
		section->text.len = 0;
		level_put_name(&section->text, &levels->at[levels->order[i]]);
		add_level(section, scope_at_level(&total->scope, levels->order[i]));
	}
}

static void add_cpu_levels(struct section *section, const struct row *cpu)
{
	table_build_parts(&section->domains, cpu);
	vec_for_each(domain, &section->domains.rows) {
		section->text.len = 0;
		row_put_label(&section->text, domain, LIST_WIDTH, section->printer->ascii);
		add_level(section, domain->scope);
	}
}

static void print_section(struct section *section, const struct row *row)
{
	struct printer *printer = section->printer;

	section->text.len = 0;
	row_put_label(&section->text, row, 0, printer->ascii);
	if (row->kind == &cpu_row && row_cpu(row)->state != CPU_BALANCED) {
		buf_puts(&section->text, ", ");
		put_cpu_state(&section->text, row_cpu(row));
	}
	print_newline(printer);
	print_styled(printer, TEXT_BOLD, substr_of_buf(&section->text));
	print_newline(printer);

	grid_clear(&section->grid);
	vec_for_each(column, &section->of_cpu)
		add_counter(section, *column, &row->scope, 1);
	section->levels.len = 0;
	if (section->of_domain.len)
		(row->kind == &cpu_row ? add_cpu_levels : add_machine_levels)(section, row);
	if (section->levels.len) {
		grid_end_row(&section->grid);
		vec_for_each(column, &section->of_domain)
			add_counter(section, *column, section->levels.at, section->levels.len);
	}
	grid_print(printer, &section->grid, 0);
}

void print_all_counters(struct printer *printer, const struct view *view)
{
	struct section section = { printer };
	AUTO_TABLE struct table cpus = { 0 };

	choose_columns(&section, view);
	print_section(&section, &(struct row){ &total_row, view, view_total(view) });
	table_build_sorted(&cpus, &cpu_table, view);
	vec_for_each(row, &cpus.rows)
		print_section(&section, row);

	vec_free(&section.of_cpu);
	vec_free(&section.of_domain);
	table_free(&section.domains);
	vec_free(&section.levels);
	grid_free(&section.grid);
	buf_free(&section.text);
}
