#include "report/documents.h"

#include <math.h>

#include "lib/human.h"
#include "report/decision_blocks.h"
#include "report/findings/wasted.h"
#include "report/shown_notes.h"
#include "report/sources/schedstat/book.h"
#include "report/sources/threads/workload_waits.h"
#include "report/tables/core_text.h"
#include "report/tables/order.h"
#include "report/tables/rows/decisions.h"
#include "report/tables/rows/domains.h"
#include "report/tables/rows/level_settings.h"
#include "report/tables/rows/waits.h"
#include "report/tables/table.h"
#include "report/tables/table_columns.h"
#include "report/tables/time_text.h"
#include "report/verdict_blocks.h"

/*
 * The kernel's text is not read at one instant, so a smaller share outside every domain means
 * nothing.
 */
#define LEAST_OUTSIDE_PCT 0.5

/* `selected` may be NULL for the whole machine. */
static void put_machine(struct buf *out, const struct account *account,
			const struct cpuset *selected)
{
	const unsigned version = schedstat_state(account)->version;
	const uint32_t listed = cpuset_count(&account->hierarchy.listed);
	const uint32_t online = listed + cpuset_count(&account->hierarchy.unlisted);

	if (version)
		buf_printf(out, "schedstat %u, ", version);
	if (selected) {
		cpuset_put_phrase(out, selected);
		buf_printf(out, " of %u", online);
	} else if (listed < online) {
		buf_printf(out, "%u of %u CPUs", listed, online);
	} else {
		buf_printf(out, "%u CPU%s", online, plural(online));
	}
	if (account->info->kernel)
		buf_printf(out, ", Linux %s", account->info->kernel);
}

void put_run_heading(struct buf *out, const struct view *view)
{
	const struct scope total = view_total(view);
	AUTO_CPUSET struct cpuset cpus = { 0 };

	scope_cpuset(&total, &cpus);
	put_run_length(out, view);
	buf_puts(out, ", ");
	put_machine(out, view->account, cpuset_empty(&view->query->cpus) ? NULL : &cpus);
}

static void add_heading(struct document *document, const struct view *view)
{
	struct block *block = document_add(document, BLOCK_HEADING);
	AUTO_BUF struct buf text = { 0 };

	put_run_heading(&text, view);
	block->title = buf_take(&text);
	run_info_put_command(&text, view->account->info);
	block->subtitle = text.len ? buf_take(&text) : NULL;
}

static void add_findings(struct document *document, const struct report *report)
{
	const struct note *wasted = much_wasted_note(&report->notes);
	struct block *block = document_add(document, BLOCK_FINDINGS);

	vec_for_each(finding, &report->findings) {
		struct block_item *item = block_add_item(block, finding->code);
		struct buf message = { 0 };

		finding_put_message(&message, finding, report->view);
		item->text = buf_take(&message);
		item->commands = (const char *const *)finding->remedy.commands.at;
		item->nr_commands = finding->remedy.commands.len;
		item->is_warning = finding->concern != CONCERN_OTHERS;
	}
	if (wasted) {
		block = document_add(document, BLOCK_REMARK);
		block->title = xstrdup("WASTED ");
		block->subtitle = xstrdup(wasted->message);
	}
}

static void add_scores(struct document *document, const struct run_info *info)
{
	struct buf text = { 0 };
	struct block *block;

	if (!info->scores.len)
		return;
	vec_for_each(score, &info->scores)
		buf_printf(&text, "%s%s %s", text.len ? ", " : "", score->name,
			   isnan(run_score(info, score)) ? "-"
			   : score->unit.is_seconds ? human_time(score->value * NS_PER_SECOND).text
						    : human_precise(score->value).text);
	block = document_add(document, BLOCK_LINE);
	block->title = xstrdup("SCORE ");
	block->subtitle = buf_take(&text);
}

/* Events have long names, so they go down the side. */
static void add_buses(struct document *document, const struct view *view)
{
	struct table table = { 0 };
	struct block *block;

	table_build(&table, &bus_table, view);
	if (!table_len(&table))
		return;
	block = document_add(document, BLOCK_SIDEWAYS_TABLE);
	block->table = table;
	requested_columns(view, OF_BUS, &block->columns);
	vec_for_each(column, &block->columns)
		*column = view_shown_column(view, *column);
}

static const struct column *shown_column(const struct view *view, const char *key)
{
	return view_shown_column(view, columns_builtin(view->columns, key));
}

static struct shown_value value_of(const struct view *view, const char *key,
				   const struct scope *scope)
{
	const struct column *column = shown_column(view, key);

	return (struct shown_value){ column, column_value(column, scope) };
}

static void add_tree(struct document *document, const struct view *view)
{
	struct block *block = document_add(document, BLOCK_TABLE);

	table_build_tree(&block->table, view, TREE_TOTAL);
	table_columns(&domain_table, view, &block->columns);
	*vec_add(&block->spare) = shown_column(view, "failed");
	*vec_add(&block->spare) = shown_column(view, "attempts");
	*vec_add(&block->spare) = shown_column(view, "moves");
	*vec_add(&block->spare) = shown_column(view, "wasted_ns");
}

static void add_cores(struct document *document, const struct view *view)
{
	AUTO_BUF struct buf text = { 0 };
	struct block *block;

	put_core_summary(&text, view);
	if (!text.len)
		return;
	block = document_add(document, BLOCK_LINE);
	block->title = xstrdup("CORES ");
	block->subtitle = buf_take(&text);
}

static struct block_item *add_level_item(struct block *block, const struct row *level)
{
	AUTO_BUF struct buf label = { 0 };
	struct block_item *item;

	row_put_label(&label, level, 0, false);
	item = block_add_item(block, buf_str(&label));
	item->is_level = true;
	return item;
}

static void add_balancer(struct document *document, const struct view *view,
			 const struct table *levels)
{
	static const char *const heads[] = { "BUSY", "IDLE", "NEWIDLE", "FAILED", NULL };
	struct block *block = document_add(document, BLOCK_MATRIX);

	block->title =
		xstrdup(view->query->per == PER_SECOND ? "PULLS/ATTEMPTS/s" : "PULLS/ATTEMPTS");
	block->heads = heads;
	vec_for_each(level, &levels->rows) {
		struct block_item *item = add_level_item(block, level);

		for (size_t type = 0; type < NR_IDLE_TYPES; type++)
			*vec_add(&item->cells) = (struct matrix_cell){
				value_of(view, domain_fields[DOMAIN_LB(type, LB_GAINED)].name,
					 &level->scope),
				value_of(view, domain_fields[DOMAIN_LB(type, LB_COUNT)].name,
					 &level->scope),
			};
		vec_add(&item->cells)->first = value_of(view, "failed", &level->scope);
	}
}

static void add_moves(struct document *document, const struct view *view,
		      const struct table *levels)
{
	static const char *const heads[] = { "WAKE-UP",	     "FORK",	  "BALANCER", "OTHER",
					     "IDLE-THERE>=", "BALANCING", NULL };
	static const char *const keys[] = { "wakeup_moves", "fork_moves",      "balancer_moves",
					    "other_moves",  "level_wasted_ns", "balance_ns" };
	struct block *block = document_add(document, BLOCK_MATRIX);

	block->title = xstrdup(view->query->per == PER_SECOND ? "MOVES/s" : "MOVES");
	block->heads = heads;
	vec_for_each(level, &levels->rows) {
		struct block_item *item = add_level_item(block, level);

		array_for_each(key, keys)
			vec_add(&item->cells)->first = value_of(view, *key, &level->scope);
	}
}

static void add_wait(struct document *document, const struct view *view, const char *title,
		     const struct long_wait *wait)
{
	struct block *block = document_add(document, BLOCK_LINE);
	struct buf text = { 0 };

	put_long_wait(&text, view, wait);
	block->title = xstrdup(title);
	block->subtitle = buf_take(&text);
}

static void add_longest_waits(struct document *document, const struct view *view)
{
	const struct selection selection = view_selection(view);
	struct long_waits any = { 0 }, own = { 0 };

	trace_list_worst(&any, &selection, NULL, 1);
	workload_list_worst(&own, &selection, 1);
	if (any.len)
		add_wait(document, view, "LONGEST ", any.at);
	if (own.len && own.at->tid != any.at->tid)
		add_wait(document, view, "WORKLOAD ", own.at);
	vec_free(&any);
	vec_free(&own);
}

static void add_share(struct block_item *item, struct shown_value share)
{
	vec_add(&item->cells)->first = share;
}

static void add_wakeups(struct document *document, const struct view *view,
			const struct table *levels)
{
	struct block *block = document_add(document, BLOCK_SHARES);
	const struct scope total = view_total(view);
	const struct scope every_level = scope_at_level(&total, ALL_LEVELS);
	const struct shown_value outside = value_of(view, "outside_wakeups_pct", &every_level);

	block->title = xstrdup("WAKE-UPS");
	add_share(block_add_item(block, ""), value_of(view, "ttwu_count", &total));
	add_share(block_add_item(block, "same CPU"), value_of(view, "local_wakeups_pct", &total));
	vec_for_each(level, &levels->rows)
		add_share(add_level_item(block, level),
			  value_of(view, "remote_wakeups_pct", &level->scope));
	if (value_number(outside.value) >= LEAST_OUTSIDE_PCT &&
	    scope_complete(&every_level, OF_DOMAIN))
		add_share(block_add_item(block, "outside"), outside);
}

/* With a workload, they are shown only if a finding points to them, or were asked for. */
static bool wants_balancer(const struct document *document, const struct report *report)
{
	vec_for_each(finding, &report->findings)
		if (finding->is_of_balancer || finding->blames_balancer)
			return true;
	return report->verdict.kind == WORKLOAD_NONE || document->with_details ||
	       report->view->query->all || report->view->query->level ||
	       account_has_probe(report->view->account, DECISION_PROBES);
}

static void add_balancer_tables(struct document *document, const struct view *view)
{
	const struct scope total = view_total(view);
	AUTO_TABLE struct table levels = { 0 };

	table_build(&levels, &level_table, view);
	document->topic = TOPIC_MOVES;
	if (account_is_traced(view->account) && table_len(&levels))
		add_moves(document, view, &levels);
	document->topic = TOPIC_BALANCER;
	if (account_has_probe(view->account, PROBE_OUTCOMES) && table_len(&levels) &&
	    !document->with_details && view->query->per != PER_SECOND)
		document_add_outcome_summary(document, view);
	else if (columns_value(view->columns, "attempts", &total).kind != VALUE_ABSENT)
		add_balancer(document, view, &levels);
	if (columns_value(view->columns, "ttwu_count", &total).kind != VALUE_ABSENT)
		add_wakeups(document, view, &levels);
	if (account_has_probe(view->account, PROBE_PLACEMENTS))
		document_add_placement_summary(document, view);
	if (account_has_probe(view->account, DECISION_PROBES) && document->with_details)
		document_add_decisions(document, view);
}

static void add_summary(struct document *document, const struct report *report)
{
	const struct view *view = report->view;

	document->is_summary = true;
	add_scores(document, view->account->info);
	document_add_verdict(document, report);
	add_findings(document, report);
	document->topic = TOPIC_DOMAINS;
	add_tree(document, view);
	add_cores(document, view);
	document->topic = TOPIC_WAITS;
	add_longest_waits(document, view);
	if (wants_balancer(document, report))
		add_balancer_tables(document, view);
	document->topic = TOPIC_DOMAINS;
	add_buses(document, view);
	document->topic = TOPIC_NONE;
}

static void add_table(struct document *document, const struct table_kind *kind,
		      const struct view *view)
{
	struct block *block = document_add(document, BLOCK_TABLE);

	table_build_sorted(&block->table, kind, view);
	table_columns(kind, view, &block->columns);
	if (kind == &domain_table)
		add_buses(document, view);
	if (kind->followed_by)
		add_table(document, kind->followed_by, view);
}

void document_of_report(struct document *document, const struct report *report)
{
	const struct query *query = report->view->query;

	add_heading(document, report->view);
	if (query->by == &decision_table)
		document_add_decisions(document, report->view);
	else if (query->by || query->fields || query->sort)
		add_table(document, query->by ? query->by : &domain_table, report->view);
	else
		add_summary(document, report);
	document_add_notes(document, report);
}

void document_of_preface(struct document *document, const struct report *report)
{
	add_heading(document, report->view);
	document_add_verdict(document, report);
	add_findings(document, report);
	document_add_notes(document, report);
	add_buses(document, report->view);
}

static void add_settings(struct document *document, const struct view *view)
{
	struct table table = { 0 };

	table_build(&table, &level_settings_table, view);
	vec_for_each(row, &table.rows) {
		AUTO_BUF struct buf label = { 0 };
		struct buf flags = { 0 };

		level_put_name(&label, &view->account->levels.at[row->scope.level]);
		buf_putc(&label, ' ');
		put_flags(&flags, row);
		document_add_item(document, BLOCK_FACTS, buf_str(&label))->text = buf_take(&flags);
	}
	if (table_len(&table))
		document_add(document, BLOCK_TABLE)->table = table;
	else
		table_free(&table);
}

/* `number` is 0 for a tree that is shown alone. */
static void add_outline(struct document *document, const struct tree *tree, size_t number)
{
	struct block *heading = document_add(document, BLOCK_HEADING);
	struct buf machine = { 0 };

	put_machine(&machine, tree->view.account, NULL);
	heading->title =
		number ? xasprintf("Tree %zu: %s", number, tree->label) : buf_take(&machine);
	heading->subtitle = number ? buf_take(&machine) : NULL;
	table_build(&document_add(document, BLOCK_OUTLINE)->table, &domain_table, &tree->view);
	add_cores(document, &tree->view);
	add_settings(document, &tree->view);
	document_add_notes(document, &tree->report);
}

void document_of_topology(struct document *document, const struct trees *trees)
{
	const bool differ = trees->differences.len;
	struct block *block;

	if (!differ)
		add_outline(document, trees->latest, 0);
	if (trees->each.len < 2)
		return;
	block = document_add(document, BLOCK_LIST);
	block->title = xstrdup(differ ? "The trees differ:"
				      : "The inputs show no difference in the tree.");
	vec_for_each(difference, &trees->differences)
		block_add_item(block, "")->text = xstrdup(difference->message);
	for (size_t i = 0; differ && i < trees->each.len; i++)
		add_outline(document, trees->each.at[i], i + 1);
}
