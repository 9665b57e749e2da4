/* --all: every live counter, exactly, for the machine and then for each CPU and its domains. */
#include "report/format/text.h"

#define LIST_WIDTH 18

struct sheet {
	struct printer *printer;
	const struct view *view;
	struct column_list of_cpu, of_domain;
	struct grid grid;
	struct buf text;
	VEC(struct scope) levels;
};

static void choose_columns(struct sheet *sheet)
{
	const struct view *view = sheet->view;
	struct column_list chosen = { 0 };

	vec_for_each(field, &view->fields)
		*vec_add(&chosen) = *field;
	vec_for_each(column, &view->columns->all)
		if (!view->fields.len && (*column)->kind == COLUMN_COUNTER &&
		    column_exists(*column))
			*vec_add(&chosen) = *column;
	if (!view->fields.len)
		view_added_columns(view, OF_CPU | OF_DOMAIN, &chosen);
	vec_for_each(column, &chosen)
		*vec_add((*column)->expr->owners == OF_DOMAIN ? &sheet->of_domain
							      : &sheet->of_cpu) =
			view_shown_column(view, *column);
	vec_free(&chosen);
}

static void add_counter(struct sheet *sheet, const struct column *column,
			const struct scope *scopes, size_t count)
{
	sheet->text.len = 0;
	buf_puts(&sheet->text, "  ");
	text_put_safe(&sheet->text, column->key, sheet->printer->ascii);
	grid_add_left(&sheet->grid, TEXT_PLAIN, substr_of_buf(&sheet->text));
	for (size_t i = 0; i < count; i++) {
		const struct value value = column_value(column, &scopes[i]);

		/* A large machine has a million of these, and nearly all are plain counts. */
		if (column->kind == COLUMN_COUNTER && value.kind == VALUE_COUNT && !value.bound)
			grid_add_count(&sheet->grid, value.count);
		else
			grid_add_value(&sheet->grid, column, value, PRECISION_EXACT);
	}
	grid_end_row(&sheet->grid);
}

/* `cpu` is NO_CPU for the machine. */
static void add_level_heads(struct sheet *sheet, const struct scope *scope, uint32_t cpu)
{
	const struct view *view = sheet->view;
	const struct levels *levels = &view->account->levels;

	sheet->levels.len = 0;
	for (uint32_t i = 0; i < levels->len; i++)
		if (view_shows_level(view, levels->order[i]) &&
		    (cpu == NO_CPU || view_cpu_has_level(view, cpu, levels->order[i])))
			*vec_add(&sheet->levels) = scope_at_level(scope, levels->order[i]);
	if (!sheet->levels.len || !sheet->of_domain.len)
		return;
	grid_add(&sheet->grid, TEXT_PLAIN, substr_of(""));
	vec_for_each(level, &sheet->levels) {
		const struct span *span =
			hierarchy_span(&view->account->hierarchy, cpu, level->level);

		sheet->text.len = 0;
		put_level_name(&sheet->text, &levels->at[level->level]);
		if (cpu != NO_CPU)
			buf_puts(&sheet->text, span ? " " : " (gone)");
		if (span)
			cpuset_put_short(&sheet->text, &span->cpus, LIST_WIDTH);
		grid_add(&sheet->grid, TEXT_BOLD, substr_of_buf(&sheet->text));
	}
	grid_end_row(&sheet->grid);
}

static void print_sheet(struct sheet *sheet, const struct row *row)
{
	struct printer *printer = sheet->printer;
	const uint32_t cpu = row->kind == ROW_CPU ? row->scope.cpus[0] : NO_CPU;

	sheet->text.len = 0;
	put_row_label(&sheet->text, row, 0, printer->ascii);
	if (cpu != NO_CPU && row_cpu(row)->state != CPU_BALANCED) {
		buf_puts(&sheet->text, ", ");
		put_cpu_state(&sheet->text, row_cpu(row));
	}
	print_newline(printer);
	print_styled(printer, TEXT_BOLD, substr_of_buf(&sheet->text));
	print_newline(printer);

	grid_clear(&sheet->grid);
	vec_for_each(column, &sheet->of_cpu)
		add_counter(sheet, *column, &row->scope, 1);
	add_level_heads(sheet, &row->scope, cpu);
	for (size_t i = 0; sheet->levels.len && i < sheet->of_domain.len; i++)
		add_counter(sheet, sheet->of_domain.at[i], sheet->levels.at, sheet->levels.len);
	grid_print(printer, &sheet->grid, 0);
}

void print_all(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	struct sheet sheet = { printer, view };
	AUTO_TABLE struct table cpus = { 0 };

	print_heading(printer, view);
	vec_for_each(finding, &report->findings) {
		print_newline(printer);
		print_finding(printer, finding, view);
	}
	print_notes(printer, &report->notes, SIZE_MAX);
	print_buses(printer, view, SIZE_MAX);

	choose_columns(&sheet);
	print_sheet(&sheet, &(struct row){ ROW_TOTAL, view_total(view) });
	table_by(&cpus, view, BY_CPU, NULL);
	vec_for_each(row, &cpus.rows)
		print_sheet(&sheet, row);

	vec_free(&sheet.of_cpu);
	vec_free(&sheet.of_domain);
	vec_free(&sheet.levels);
	grid_free(&sheet.grid);
	buf_free(&sheet.text);
}
