#include "report/format/text.h"

#include "lib/human.h"

#define NARROW_LIST 13
#define NARROW_LABEL 38
#define NARROW_TITLE 30
#define WIDE_LIST 40

void print_heading(struct printer *printer, const struct view *view)
{
	AUTO_BUF struct buf line = { 0 };

	put_run_heading(&line, view);
	print_clipped(printer, TEXT_BOLD, buf_str(&line), PAGE_WIDTH);
	line.len = 0;
	run_info_put_command(&line, view->account->info);
	if (line.len)
		print_clipped(printer, TEXT_DIM, buf_str(&line), PAGE_WIDTH);
}

void print_finding(struct printer *printer, const struct finding *finding, const struct view *view)
{
	AUTO_BUF struct buf message = { 0 };
	AUTO_FREE char *code = xasprintf("[%s]", finding->code);
	AUTO_PRINTER struct printer lines = printer_like(printer);
	const char *last;
	size_t used;

	finding_put_message(&message, finding, view);
	print_wrapped(&lines, TEXT_WARN, "! ", buf_str(&message));
	buf_add(&printer->buf, lines.buf.at, --lines.buf.len);
	last = strrchr(buf_str(&lines.buf), '\n');
	used = last ? text_width(substr_of(last + 1)) : PAGE_WIDTH;
	if (used + GRID_GAP + strlen(code) >= PAGE_WIDTH) {
		print_newline(printer);
		used = 0;
	}
	buf_fill(&printer->buf, ' ', PAGE_WIDTH - 1 - used - strlen(code));
	print_styled(printer, TEXT_DIM, substr_of(code));
	print_newline(printer);
}

void print_notes(struct printer *printer, const struct notes *notes, size_t lines)
{
	AUTO_PRINTER struct printer fitting = printer_like(printer);

	vec_for_each(note, notes) {
		const size_t before = fitting.buf.len,
			     left = notes->len - (size_t)(note - notes->at);

		if (!before)
			print_newline(printer);
		print_wrapped(&fitting, TEXT_WARN, "note: ", note->message);
		if (lines != SIZE_MAX && printer_lines(&fitting) + 1 + (left > 1) > lines) {
			fitting.buf.len = before;
			print_styled(&fitting, TEXT_WARN, substr_of("note: "));
			buf_printf(&fitting.buf, "%zu more; --by level shows them all.\n", left);
			break;
		}
	}
	buf_add(&printer->buf, fitting.buf.at, fitting.buf.len);
}

void grid_add_value(struct grid *grid, const struct column *column, struct value value,
		    enum precision precision)
{
	grid_add(grid, value.kind == VALUE_ABSENT ? TEXT_DIM : TEXT_PLAIN,
		 substr_of(value_text(column, value, precision).text));
}

/* Events have long names, so here they are the rows. */
void print_buses(struct printer *printer, const struct view *view, size_t lines)
{
	const bool narrow = lines != SIZE_MAX;
	AUTO_TABLE struct table table = { 0 };
	AUTO_GRID struct grid grid = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct column_list columns = { 0 };
	size_t shown;

	table_buses(&table, view);
	if (!table.rows.len)
		return;
	view_added_columns(view, OF_BUS, &columns);
	shown = columns.len + 2 > lines ? lines - 3 : columns.len;
	table.rows.len = narrow && table.rows.len > 3 ? 1 : table.rows.len;

	grid_add_left(&grid, TEXT_BOLD, substr_of("BUS"));
	vec_for_each(row, &table.rows) {
		text.len = 0;
		put_row_label(&text, row, narrow ? 5 : WIDE_LIST, printer->ascii);
		grid_add(&grid, TEXT_BOLD, substr_of_buf(&text));
	}
	grid_end_row(&grid);
	for (size_t i = 0; i < shown; i++) {
		const struct column *column = view_shown_column(view, columns.at[i]);

		text.len = 0;
		put_column_title(&text, column, printer->ascii,
				 !narrow	      ? SIZE_MAX
				 : table.rows.len > 1 ? 26
						      : 50);
		grid_add(&grid, TEXT_PLAIN, substr_of_buf(&text));
		vec_for_each(row, &table.rows)
			grid_add_value(&grid, column, column_value(column, &row->scope),
				       narrow ? PRECISION_SHORT : PRECISION_USUAL);
		grid_end_row(&grid);
	}
	print_newline(printer);
	grid_print(printer, &grid, narrow ? PAGE_WIDTH : 0);
	if (shown < columns.len)
		buf_printf(&printer->buf, "%zu more; --by domain shows them all.\n",
			   columns.len - shown);
	vec_free(&columns);
}

static void add_heads(struct grid *grid, const struct view *view, const struct column_list *columns,
		      const struct table_style *style)
{
	static const char *const heads[NR_GROUPINGS] = {
		[BY_LEVEL] = "LEVEL", [BY_DOMAIN] = "DOMAIN", [BY_CPU] = "CPU",
		[BY_TIME] = "FROM",   [BY_THREAD] = "THREAD",
	};
	static const char *const clocks[NR_CLOCK_KINDS] = { "", "UTC", "MONOTONIC", "BOOTTIME" };
	AUTO_BUF struct buf title = { 0 };

	(style->by == BY_TIME ? grid_add : grid_add_left)(grid, TEXT_BOLD,
							  substr_of(heads[style->by]));
	if (style->by == BY_TIME)
		grid_add(grid, TEXT_BOLD, substr_of(clocks[shown_clock(view)]));
	if (style->by == BY_THREAD) {
		grid_add(grid, TEXT_BOLD, substr_of("TID"));
		grid_add(grid, TEXT_BOLD, substr_of("PID"));
	}
	vec_for_each(column, columns) {
		title.len = 0;
		put_column_title(&title, *column, style->ascii,
				 style->narrow ? NARROW_TITLE : SIZE_MAX);
		grid_add(grid, TEXT_BOLD, substr_of_buf(&title));
	}
	if (style->by == BY_THREAD)
		grid_add(grid, TEXT_BOLD, substr_of("ALLOWED"));
	grid_end_row(grid);
}

static void add_row(struct grid *grid, const struct view *view, const struct table *table,
		    const struct row *row, const struct column_list *columns,
		    const struct table_style *style)
{
	AUTO_BUF struct buf text = { 0 };

	put_tree_prefix(&text, table, row, style->ascii);
	put_row_label(&text, row, style->narrow ? NARROW_LIST : WIDE_LIST, style->ascii);
	text_shorten(&text, 0, style->narrow ? NARROW_LABEL : SIZE_MAX);
	grid_add(grid, TEXT_PLAIN, substr_of_buf(&text));
	text.len = 0;
	if (row->kind == ROW_INTERVAL) {
		if (shown_clock(view))
			put_clock_time(&text, shown_clock(view), &row->interval->start);
		grid_add(grid, TEXT_DIM, substr_of_buf(&text));
	} else if (row->kind == ROW_THREAD) {
		grid_printf(grid, TEXT_PLAIN, "%u", row_thread(row)->tid);
		grid_printf(grid, TEXT_PLAIN, "%u", row_thread(row)->pid);
	}
	vec_for_each(column, columns)
		grid_add_value(grid, *column, column_value(*column, &row->scope),
			       style->narrow ? PRECISION_SHORT : PRECISION_USUAL);
	if (row->kind == ROW_THREAD)
		cpuset_put_short(&text, &row_thread(row)->allowed->cpus, WIDE_LIST);
	else if (row->kind == ROW_CPU)
		put_cpu_state(&text, row_cpu(row));
	if (text.len && row->kind != ROW_INTERVAL)
		grid_add_left(grid, TEXT_PLAIN, substr_of_buf(&text));
	grid_end_row(grid);
}

void grid_add_table(struct grid *grid, const struct view *view, const struct table *table,
		    const struct column_list *columns, const struct table_style *style)
{
	add_heads(grid, view, columns, style);
	for (size_t i = 0; i < table->rows.len; i++)
		if (!style->shown || style->shown[i])
			add_row(grid, view, table, &table->rows.at[i], columns, style);
}

void print_by(struct printer *printer, const struct report *report, enum grouping by)
{
	const struct view *view = report->view;
	AUTO_TABLE struct table table = { 0 };
	AUTO_GRID struct grid grid = { 0 };
	struct column_list columns = { 0 };

	view_columns(view, by, &columns);
	table_by(&table, view, by, &report->analysis->intervals);
	grid_add_table(&grid, view, &table, &columns, &(struct table_style){ by, printer->ascii });
	print_heading(printer, view);
	print_newline(printer);
	grid_print(printer, &grid, 0);
	if (by == BY_DOMAIN)
		print_buses(printer, view, SIZE_MAX);
	print_notes(printer, &report->notes, SIZE_MAX);
	vec_free(&columns);
}

void print_topology(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	const struct account *account = view->account;
	AUTO_TABLE struct table table = { 0 };
	AUTO_BUF struct buf line = { 0 };

	buf_printf(&line, "schedstat %u, %zu CPU%s", schedstat_state(account)->version,
		   (size_t)cpuset_count(&account->hierarchy.listed),
		   plural((size_t)cpuset_count(&account->hierarchy.listed)));
	if (account->info->kernel)
		buf_printf(&line, ", Linux %s", account->info->kernel);
	print_clipped(printer, TEXT_BOLD, buf_str(&line), PAGE_WIDTH);
	print_newline(printer);
	table_tree(&table, view, 0);
	vec_for_each(row, &table.rows) {
		put_tree_prefix(&printer->buf, &table, row, printer->ascii);
		put_row_label(&printer->buf, row, SIZE_MAX, printer->ascii);
		print_newline(printer);
	}
	print_notes(printer, &report->notes, SIZE_MAX);
}
