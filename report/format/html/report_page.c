#include "report/format/html/report_page.h"

#include <math.h>

#include "lib/human.h"
#include "report/documents.h"
#include "report/findings/rules.h"
#include "report/format/block_grid.h"
#include "report/format/html/count_charts.h"
#include "report/format/html/load_charts.h"
#include "report/format/html/page.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/trace.h"
#include "report/tables/order.h"
#include "report/tables/rows/waits.h"
#include "report/tables/table.h"
#include "report/tables/table_columns.h"

#define MOST_DOMAINS 1000
#define MOST_MEMBERS 200
#define MOST_WAITS 10

static void print_table(struct printer *printer, struct table *table,
			const struct column_list *columns, size_t most)
{
	AUTO_LAYOUT struct layout layout = { table, columns, &wide_limits, printer->ascii, true };
	const bool is_tree = table->rows.len && table_depth(table);
	AUTO_FREE bool *shown = is_tree && table_len(table) > most ? table_fold(table, most) : NULL;
	size_t count = 0;

	layout_add_heads(&layout);
	html_printf(printer, "<div class=\"scroll\"><table class=\"sortable%s\">\n<thead><tr>",
		    is_tree ? " tree" : "");
	html_cells(printer, &layout.grid, 0, true);
	html_printf(printer, "</tr></thead>\n<tbody>\n");
	for (size_t i = 0; i < table_len(table) && count < most; i++) {
		const uint32_t depth = is_tree ? table->rows.at[i].depth : 0;

		if (shown && !shown[i])
			continue;
		grid_drop_rows(&layout.grid);
		layout_add_row(&layout, i);
		html_printf(printer, "<tr");
		if (depth)
			html_printf(printer, " data-depth=\"%u\" style=\"--depth:%u\"", depth,
				    depth);
		html_printf(printer, ">");
		html_cells(printer, &layout.grid, 0, false);
		print_bytes(printer, substr_of("</tr>\n"));
		count++;
	}
	html_printf(printer, "</tbody></table></div>\n");
	if (count < table_len(table))
		html_printf(printer,
			    "<p class=\"hint\">These are %zu of %s rows; <code>--by %s</code> has "
			    "them all.</p>\n",
			    count, human_count(table_len(table)).text, table->kind->name);
}

/* `title` is NULL within another section. A table without rows is left out. */
static void print_kind(struct printer *printer, const struct view *view,
		       const struct table_kind *kind, const char *title, size_t most)
{
	AUTO_TABLE struct table table = { 0 };
	const struct selection selection = view_selection(view);
	struct column_list columns = { 0 };
	struct notes notes = { 0 };

	table_build_sorted(&table, kind, view);
	if (!table_len(&table))
		return;
	table_columns(kind, view, &columns);
	if (title)
		section_begin(printer, title, NULL);
	print_table(printer, &table, &columns, most);
	if (kind->add_notes)
		kind->add_notes(&selection, &notes);
	vec_for_each(note, &notes)
		html_text(printer, "<p class=\"hint\">", note->message, "</p>\n");
	notes_free(&notes);
	if (title)
		section_end(printer);
	vec_free(&columns);
}

static void print_matrix(struct printer *printer, const struct block *block)
{
	AUTO_GRID struct grid grid = { 0 };

	grid_of_matrix(&grid, block, SIZE_MAX, printer->ascii);
	html_printf(printer, "<div class=\"scroll\"><table>\n");
	for (size_t row = 0; row < grid.row_ends.len; row++) {
		html_printf(printer, "%s", row ? "<tr>" : "<thead><tr>");
		html_cells(printer, &grid, row, !row);
		html_printf(printer, "%s", row ? "</tr>\n" : "</tr></thead>\n<tbody>\n");
	}
	html_printf(printer, "</tbody></table></div>\n");
}

static void print_block(struct printer *printer, struct block *block, size_t most_rows)
{
	AUTO_BUF struct buf shares = { 0 };

	if (block->kind == BLOCK_SHARES)
		put_shares(&shares, block, SIZE_MAX, ", ");
	if (block->kind == BLOCK_SHARES || block->kind == BLOCK_LINE) {
		html_text(printer, "<p><b>", block->title, "</b> ");
		html_text(printer, "", shares.len ? buf_str(&shares) : block->subtitle, "</p>\n");
	} else if (block->kind == BLOCK_MATRIX) {
		print_matrix(printer, block);
	} else if (block->table.kind) {
		print_table(printer, &block->table, &block->columns, most_rows);
	}
}

static bool has_topic(const struct document *document, enum topic topic)
{
	vec_for_each(block, &document->blocks)
		if (block->topic == topic)
			return true;
	return false;
}

static void print_topic(struct printer *printer, struct document *document, enum topic topic)
{
	vec_for_each(block, &document->blocks)
		if (block->topic == topic)
			print_block(printer, block, MOST_DOMAINS);
}

static void print_findings(struct printer *printer, const struct report *report,
			   const struct document *document)
{
	vec_for_each(block, &document->blocks) {
		for (size_t i = 0; block->kind == BLOCK_FINDINGS && i < block->items.len; i++) {
			html_text(printer, "<div class=\"finding\"><h2>! ",
				  block->items.at[i].label, "</h2>\n");
			html_text(printer, "<p>", block->items.at[i].text, "</p></div>\n");
		}
	}
	if (!report->findings.len)
		html_printf(printer, "<div class=\"finding calm\"><p>%s</p></div>\n",
			    rules_can_check(report->view)
				    ? "No findings: none of the rules saw anything wrong."
				    : "The input is too short for findings, or has no clock.");
}

static void print_tile(struct printer *printer, const char *name, struct unit unit,
		       struct value value)
{
	if (value.kind == VALUE_ABSENT)
		return;
	html_text(printer, "<div class=\"tile\"><b>", value_text(unit, value, PRECISION_SHORT).text,
		  "</b>");
	html_text(printer, "", name, "</div>\n");
}

static void print_tiles(struct printer *printer, const struct view *view)
{
	static const char *const tiles[][2] = {
		{ "busy_pct", "busy" },	       { "run_delay", "waited for a CPU" },
		{ "wait_p99_ns", "p99 wait" }, { "wait_max_ns", "longest wait" },
		{ "pcount", "slices" },	       { "pulled", "pulled by the balancer" },
	};
	const struct scope total = view_total(view);

	html_printf(printer, "<div class=\"tiles\">\n");
	vec_for_each(score, &view->account->info->scores)
		if (!isnan(run_score(view->account->info, score)))
			print_tile(printer, score->name, (struct unit){ UNIT_SCORE },
				   value_real(score->value));
	for (size_t i = 0; i < ARRAY_SIZE(tiles); i++) {
		const struct column *column = columns_builtin(view->columns, tiles[i][0]);

		print_tile(printer, tiles[i][1], column->unit, column_value(column, &total));
	}
	html_printf(printer, "</div>\n");
}

static void print_trace(struct printer *printer, struct document *document, const struct view *view)
{
	section_begin(printer, "Waits",
		      "How many waits for a CPU took how long. Both axes are logarithmic.");
	print_wait_histogram(printer, view);
	print_topic(printer, document, TOPIC_WAITS);
	print_kind(printer, view, &wait_table, NULL, MOST_WAITS);
	section_end(printer);
	section_begin(printer, "Migrations",
		      "The CPUs are in the order of the tree, so a move far from the diagonal "
		      "crossed an outer level.");
	print_move_matrix(printer, view);
	print_topic(printer, document, TOPIC_MOVES);
	section_end(printer);
}

static void print_summary(struct printer *printer, const struct report *report,
			  struct document *document)
{
	const struct timeline *timeline = &report->analysis->timeline;
	const struct view *view = report->view;
	const struct selection selection = view_selection(view);

	print_findings(printer, report, document);
	print_tiles(printer, view);
	section_begin(
		printer, "Domains",
		view->account->timed
			? "Each box is a scheduler domain, above its parts. The bar under it is "
			  "the percentage in it."
			: "Each box is a scheduler domain, above its parts. Shares of time need "
			  "--hz.");
	print_tree_chart(printer, view);
	print_topic(printer, document, TOPIC_DOMAINS);
	section_end(printer);
	if (timeline_segments(timeline) > 1 && view->account->timed) {
		section_begin(printer, "Over time",
			      "A row for each CPU, in the order of the tree.");
		print_heat_maps(printer, view, timeline);
		section_end(printer);
	}
	if (account_is_traced(view->account))
		print_trace(printer, document, view);
	if (has_topic(document, TOPIC_BALANCER)) {
		section_begin(printer, "The balancer",
			      "What came of its attempts at each level, while the CPU was busy, "
			      "idle, or about to go idle.");
		print_outcome_chart(printer, view);
		print_topic(printer, document, TOPIC_BALANCER);
		section_end(printer);
	}
	print_kind(printer, view, &thread_table,
		   selection_has_workload(&selection) && !selection.all_tasks
			   ? "The workload's threads"
			   : "Threads",
		   MOST_MEMBERS);
	print_kind(printer, view, &cgroup_table, "Cgroups", MOST_MEMBERS);
}

void print_report_page(struct printer *printer, const struct report *report)
{
	AUTO_DOCUMENT struct document document = { 0 };

	document_of_report(&document, report);
	page_begin(printer, "report", document.blocks.at[0].title, document.blocks.at[0].subtitle);
	if (document.is_summary) {
		print_summary(printer, report, &document);
	} else {
		html_printf(printer, "<section>\n");
		vec_for_each(block, &document.blocks)
			print_block(printer, block, SIZE_MAX);
		section_end(printer);
	}
	print_notes_section(printer, &report->notes);
	page_end(printer);
}
