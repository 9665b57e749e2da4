#include "report/format/html/summary.h"

#include <math.h>

#include "report/findings/check.h"
#include "report/format/html/block.h"
#include "report/format/html/causes.h"
#include "report/format/html/count_charts.h"
#include "report/format/html/heat_maps.h"
#include "report/format/html/page.h"
#include "report/format/html/table.h"
#include "report/format/html/tree_chart.h"
#include "report/format/value_text.h"
#include "report/sources/threads/threads.h"
#include "report/sources/trace/trace.h"
#include "report/tables/order.h"
#include "report/tables/rows/waits.h"
#include "report/tables/table.h"
#include "report/tables/table_columns.h"
#include "report/verdict_blocks.h"

#define MOST_DOMAINS 1000
#define MOST_MEMBERS 200
#define MOST_WAITS 10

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
	/* The rows that are left are those that waited most, so no other order would be a ranking.
	 */
	if (table_len(&table) > most && columns.len)
		table_sort(&table,
			   &(struct sort_keys){
				   &(struct sort_key){ columns_builtin(view->columns, "wait_ns"),
						       true },
				   1 });
	if (title)
		section_begin(printer, title, NULL);
	html_table(printer, &table, &columns, most);
	if (kind->add_notes)
		kind->add_notes(&selection, &notes);
	vec_for_each(note, &notes)
		html_text(printer, "<p class=\"hint\">", note->message, "</p>\n");
	notes_free(&notes);
	if (title)
		section_end(printer);
	vec_free(&columns);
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
			html_block(printer, block, MOST_DOMAINS);
}

static void print_blocks(struct printer *printer, struct document *document, enum block_kind kind)
{
	vec_for_each(block, &document->blocks)
		if (block->kind == kind)
			html_block(printer, block, MOST_DOMAINS);
}

static void print_machine_verdict(struct printer *printer, const struct view *view)
{
	const struct scope total = view_total(view);
	const struct value waited = columns_value(view->columns, "wait_ns", &total);

	if (waited.kind == VALUE_ABSENT)
		return;
	html_text(printer, "<p class=\"lead\">Tasks waited for a CPU for ",
		  value_text((struct unit){ UNIT_NS }, waited, PRECISION_SHORT).text,
		  " in all.</p>\n");
}

static void print_causes(struct printer *printer, const struct view *view,
			 const struct breakdown *waiting)
{
	AUTO_DOCUMENT struct document own = { 0 };

	if (!waiting->wait_ns)
		return;
	if (waiting_basis(view->account) == BASIS_UNKNOWN) {
		html_printf(printer, "<p class=\"hint\">This input has no tasks, and so no causes: "
				     "<code>record</code> samples them.</p>\n");
		return;
	}
	print_cause_bar(printer, waiting);
	document_add_behind(&own, view, waiting);
	html_block(printer, own.blocks.at, SIZE_MAX);
	if (waiting->basis != BASIS_MEASURED)
		html_printf(printer, "<p class=\"hint\">The causes are inferred. <code>record "
				     "--trace</code> measures them.</p>\n");
}

/* The workload's if there is one, and else the machine's. */
static void print_verdict(struct printer *printer, const struct report *report,
			  struct document *document)
{
	const struct selection selection = view_selection(report->view);
	struct breakdown machine = { 0 };

	html_printf(printer, "<section class=\"verdict\">\n");
	print_blocks(printer, document, BLOCK_VERDICT);
	if (report->verdict.kind == WORKLOAD_NONE) {
		print_machine_verdict(printer, report->view);
		breakdown_make(&machine, &selection);
	}
	print_causes(printer, report->view,
		     report->verdict.kind == WORKLOAD_NONE ? &machine : &report->verdict.waiting);
	section_end(printer);
	breakdown_free(&machine);
}

static void print_findings(struct printer *printer, const struct report *report,
			   struct document *document)
{
	print_blocks(printer, document, BLOCK_FINDINGS);
	if (!report->findings.len)
		html_printf(printer, "<div class=\"finding calm\"><p>%s</p></div>\n",
			    can_check_window(report->view)
				    ? "No findings: none of the rules saw anything wrong."
				    : "The input is too short for findings, or has no clock.");
	print_blocks(printer, document, BLOCK_REMARK);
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
		{ "busy_pct", "busy" },
		{ "wait_ns", "waited, by all tasks" },
		{ "wait_p99_ns", "p99 of all waits" },
		{ "wait_max_ns", "longest of all waits" },
		{ "pcount", "slices" },
		{ "pulled", "tasks pulled" },
	};
	const struct scope total = view_total(view);

	html_printf(printer, "<div class=\"tiles\">\n");
	vec_for_each(score, &view->account->info->scores)
		if (!isnan(run_score(view->account->info, score)))
			print_tile(printer, score->name, unit_of_score(score),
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

void html_summary(struct printer *printer, const struct report *report, struct document *document)
{
	const struct view *view = report->view;
	const struct selection selection = view_selection(view);

	print_verdict(printer, report, document);
	print_findings(printer, report, document);
	print_tiles(printer, view);
	print_heat_maps(printer, view, &report->analysis->peaks);
	section_begin(
		printer, "Domains",
		view->account->timed
			? "Each box is a scheduler domain, above its parts. The bar under it is "
			  "the share of the time in which its CPUs had work."
			: "Each box is a scheduler domain, above its parts. Shares of time need "
			  "--hz.");
	print_tree_chart(printer, view);
	print_topic(printer, document, TOPIC_DOMAINS);
	section_end(printer);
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
	if (has_topic(document, TOPIC_DECISIONS)) {
		section_begin(printer, "Decisions",
			      "The outcome of each attempt, why tasks were refused, and where "
			      "wake-ups went.");
		print_topic(printer, document, TOPIC_DECISIONS);
		section_end(printer);
	}
	print_kind(printer, view, &thread_table,
		   selection_has_workload(&selection) && !selection.all_tasks
			   ? "The workload's threads"
			   : "Threads",
		   MOST_MEMBERS);
	print_kind(printer, view, &cgroup_table, "Cgroups", MOST_MEMBERS);
	print_blocks(printer, document, BLOCK_NOTES);
}
