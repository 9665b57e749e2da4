/* The default report: the answer on one screen, fit to paste in a mail. */
#include "lib/human.h"
#include "report/format/text.h"

#define PAGE_LINES 60
#define MOST_FINDINGS 3
#define MOST_LEVELS 8
#define NOTE_LINES 11
#define BUS_LINES 9
#define TREE_FRAME_LINES 3 /* a blank, the headings, and the count of what is folded */
#define FEWEST_TREE_LINES (TREE_FRAME_LINES + 1)
/* A smaller share of wake-ups that no domain took is skew in the reading. */
#define LEAST_OUTSIDE_PCT 0.5

static const struct column *shown_column(const struct view *view, const char *key)
{
	return view_shown_column(view, columns_get(view->columns, key));
}

static struct cell_text text_of(const struct view *view, const char *key, const struct scope *scope)
{
	const struct column *column = shown_column(view, key);

	return value_text(column, column_value(column, scope), PRECISION_SHORT);
}

static void print_balancer(struct printer *printer, const struct view *view,
			   const struct table *levels)
{
	static const char *const heads[] = { "BUSY", "IDLE", "NEWIDLE", "FAILED" };
	AUTO_GRID struct grid grid = { 0 };
	AUTO_BUF struct buf text = { 0 };

	grid_add_left(
		&grid, TEXT_BOLD,
		substr_of(view->query->per == PER_SECOND ? "PULLS/ATTEMPTS/s" : "PULLS/ATTEMPTS"));
	array_for_each(head, heads)
		grid_add(&grid, TEXT_BOLD, substr_of(*head));
	grid_end_row(&grid);
	for (size_t i = 0; i < MIN(levels->rows.len, MOST_LEVELS); i++) {
		const struct row *row = &levels->rows.at[i];

		text.len = 0;
		put_row_label(&text, row, 0, printer->ascii);
		text_shorten(&text, 0, strlen("PULLS/ATTEMPTS"));
		grid_add(&grid, TEXT_PLAIN, substr_of_buf(&text));
		for (size_t type = 0; type < NR_IDLE_TYPES; type++) {
			const struct cell_text attempts = text_of(
				view, domain_fields[DOMAIN_LB(type, LB_COUNT)].name, &row->scope);

			/* One ">=" marks the pair. */
			grid_printf(&grid, TEXT_PLAIN, "%s/%s",
				    text_of(view, domain_fields[DOMAIN_LB(type, LB_GAINED)].name,
					    &row->scope)
					    .text,
				    attempts.text + strspn(attempts.text, ">="));
		}
		grid_add(&grid, TEXT_PLAIN, substr_of(text_of(view, "failed", &row->scope).text));
		grid_end_row(&grid);
	}
	print_newline(printer);
	grid_print(printer, &grid, PAGE_WIDTH);
	if (levels->rows.len > MOST_LEVELS)
		buf_printf(&printer->buf, "%zu more levels; --by level shows them all.\n",
			   levels->rows.len - MOST_LEVELS);
}

static void print_wakeups(struct printer *printer, const struct view *view,
			  const struct table *levels)
{
	const struct scope total = view_total(view);
	const struct scope every_level = scope_at_level(&total, ALL_LEVELS);
	const struct value outside =
		columns_value(view->columns, "outside_wakeups_pct", &every_level);
	AUTO_BUF struct buf line = { 0 };

	buf_puts(&line, text_of(view, "ttwu_count", &total).text);
	buf_puts(&line, view->query->per == PER_SECOND ? "/s" : "");
	if (columns_value(view->columns, "local_wakeups_pct", &total).kind != VALUE_ABSENT)
		buf_printf(&line, "  same CPU %s", text_of(view, "local_wakeups_pct", &total).text);
	for (size_t i = 0; i < MIN(levels->rows.len, MOST_LEVELS); i++) {
		const struct row *row = &levels->rows.at[i];

		if (columns_value(view->columns, "remote_wakeups_pct", &row->scope).kind ==
		    VALUE_ABSENT)
			continue;
		buf_puts(&line, "  ");
		put_row_label(&line, row, 0, printer->ascii);
		buf_printf(&line, " %s", text_of(view, "remote_wakeups_pct", &row->scope).text);
	}
	if (value_number(outside) >= LEAST_OUTSIDE_PCT && scope_complete(&every_level, OF_DOMAIN))
		buf_printf(&line, "  outside %s", human_percent(outside.real).text);
	print_newline(printer);
	print_wrapped(printer, TEXT_BOLD, "WAKE-UPS ", buf_str(&line));
}

static bool drop_column(struct column_list *columns, const struct column *unwanted)
{
	const size_t len = columns->len;

	columns->len = 0;
	for (size_t i = 0; i < len; i++)
		if (columns->at[i] != unwanted)
			columns->at[columns->len++] = columns->at[i];
	return columns->len < len;
}

/* Long labels need the room more than columns that the balancer's table repeats. */
static void print_narrow(struct printer *printer, const struct view *view,
			 const struct table *table, struct column_list *columns,
			 const struct table_style *style)
{
	static const char *const spare[] = { "failed", "attempts" };
	AUTO_GRID struct grid grid = { 0 };

	grid_add_table(&grid, view, table, columns, style);
	array_for_each(key, spare) {
		if (grid_width(&grid) > PAGE_WIDTH &&
		    drop_column(columns, shown_column(view, *key))) {
			grid_clear(&grid);
			grid_add_table(&grid, view, table, columns, style);
		}
	}
	print_newline(printer);
	grid_print(printer, &grid, PAGE_WIDTH);
}

static void print_folded(struct printer *printer, const struct view *view,
			 const struct table *table, size_t most_rows, size_t most_added)
{
	AUTO_FREE bool *shown = table_fold(table, most_rows);
	const struct table_style style = { BY_DOMAIN, printer->ascii, true, shown };
	struct column_list usual = { 0 }, added = { 0 };
	size_t hidden = 0, all_added;

	view_columns(view, BY_DOMAIN, &usual);
	view_added_columns(view, OF_CPU | OF_DOMAIN, &added);
	all_added = added.len;
	usual.len -= all_added;
	added.len = MIN(all_added, most_added);
	for (size_t i = 0; i < added.len; i++)
		added.at[i] = usual.at[usual.len + i];
	print_narrow(printer, view, table, &usual, &style);
	if (added.len)
		print_narrow(printer, view, table, &added, &style);

	for (size_t i = 0; i < table->rows.len; i++)
		hidden += !shown[i];
	if (hidden)
		buf_printf(&printer->buf,
			   "%s more domains are folded away; --by domain shows all.\n",
			   human_count(hidden).text);
	else if (added.len < all_added)
		buf_puts(&printer->buf, "More columns than fit; --by domain shows all.\n");
	vec_free(&usual);
	vec_free(&added);
}

/* Folds the tree, and at last drops events, until it fits in so many lines. */
static void print_tree(struct printer *printer, const struct view *view, size_t lines)
{
	AUTO_TABLE struct table table = { 0 };
	size_t most_rows, most_added = view->columns->all.len;

	table_tree(&table, view, TREE_TOTAL);
	for (most_rows = MIN(table.rows.len, lines - TREE_FRAME_LINES);;) {
		AUTO_PRINTER struct printer trial = printer_like(printer);
		size_t used;

		print_folded(&trial, view, &table, most_rows, most_added);
		used = printer_lines(&trial);
		if (used <= lines || !most_added) {
			buf_add(&printer->buf, trial.buf.at, trial.buf.len);
			return;
		}
		if (most_rows > 1)
			most_rows = MAX(most_rows * lines / used, 1);
		else
			most_added /= 2;
	}
}

void print_summary(struct printer *printer, const struct report *report)
{
	const struct view *view = report->view;
	const struct scope total = view_total(view);
	const size_t findings = MIN(report->findings.len, MOST_FINDINGS);
	AUTO_PRINTER struct printer head = printer_like(printer), foot = printer_like(printer);
	AUTO_TABLE struct table levels = { 0 };
	size_t used;

	print_heading(&head, view);
	for (size_t i = 0; i < findings; i++) {
		print_newline(&head);
		print_finding(&head, &report->findings.at[i], view);
	}
	if (findings < report->findings.len)
		buf_printf(&head.buf, "  %zu more; --all shows every finding.\n",
			   report->findings.len - findings);

	table_levels(&levels, view);
	if (columns_value(view->columns, "attempts", &total).kind != VALUE_ABSENT)
		print_balancer(&foot, view, &levels);
	if (columns_value(view->columns, "ttwu_count", &total).kind != VALUE_ABSENT)
		print_wakeups(&foot, view, &levels);
	print_buses(&foot, view, BUS_LINES);
	used = MIN(printer_lines(&head) + printer_lines(&foot) + FEWEST_TREE_LINES, PAGE_LINES - 2);
	print_notes(&foot, &report->notes, MIN(NOTE_LINES, PAGE_LINES - used));

	used = MIN(printer_lines(&head) + printer_lines(&foot), PAGE_LINES - FEWEST_TREE_LINES);
	buf_add(&printer->buf, head.buf.at, head.buf.len);
	print_tree(printer, view, PAGE_LINES - used);
	buf_add(&printer->buf, foot.buf.at, foot.buf.len);
}
