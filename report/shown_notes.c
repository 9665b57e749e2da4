#include "report/shown_notes.h"

#include "report/findings/wasted.h"
#include "report/sources/cpu_time.h"
#include "report/sources/schedstat/book.h"
#include "report/tables/rows/domains.h"
#include "report/tables/rows/intervals.h"

/* What a document shows, as bits. */
enum {
	SHOWS_BUSY = 1 << 0,
	SHOWS_WAITING = 1 << 1,
	SHOWS_SWITCHED = 1 << 2, /* counters that kernel.sched_schedstats switches on */
	SHOWS_BALANCING_TIME = 1 << 3,
	SHOWS_EVENTS = 1 << 4,
	SHOWS_CPU_COUNTS = 1 << 5,
	SHOWS_LEVELS = 1 << 6,
	SHOWS_BALANCER_WITHOUT_TREE = 1 << 7, /* whose rows say which CPUs have no domains */
	SHOWS_INTERVALS = 1 << 8,
	SHOWS_FINDINGS = 1 << 9, /* or that there are none */
};

/* Any other note is about all that a report shows, or is made only for the table that needs it. */
static const struct {
	const char *code;
	unsigned is_about;
} subjects[] = {
	{ "busy-absent", SHOWS_BUSY },
	{ "busy-estimated", SHOWS_BUSY },
	{ "counters-fell", SHOWS_CPU_COUNTS },
	{ "imbalance-jump", SHOWS_SWITCHED },
	{ "waits-open", SHOWS_WAITING },
	{ "waits-late", SHOWS_WAITING },
	{ "counters-off", SHOWS_SWITCHED },
	{ "counters-partial", SHOWS_SWITCHED },
	{ "domains-rebuilt", SHOWS_SWITCHED | SHOWS_LEVELS },
	{ "sched-ext", SHOWS_SWITCHED | SHOWS_FINDINGS },
	{ "balancing-untimed", SHOWS_BALANCING_TIME },
	{ "event-multiplexed", SHOWS_EVENTS },
	{ "event-not-counted", SHOWS_EVENTS },
	{ "event-unavailable", SHOWS_EVENTS },
	{ "no-schedstat", SHOWS_CPU_COUNTS | SHOWS_LEVELS },
	{ "vendor-layout", SHOWS_CPU_COUNTS },
	{ "extra-counters", SHOWS_CPU_COUNTS },
	{ "names-guessed", SHOWS_LEVELS },
	{ "missing-level", SHOWS_LEVELS },
	{ "domains-unknown", SHOWS_SWITCHED | SHOWS_LEVELS },
	{ "no-domains", SHOWS_BALANCER_WITHOUT_TREE },
	{ "samples-late", SHOWS_INTERVALS },
	{ "capacity-unknown", SHOWS_FINDINGS },
	{ "no-newidle", SHOWS_SWITCHED | SHOWS_LEVELS | SHOWS_FINDINGS },
	{ WASTED_NOTE, 0 }, /* it has a block of its own */
};

static bool uses_group(const struct expr *expr, struct counter counter)
{
	if (expr->left)
		return uses_group(expr->left, counter) || uses_group(expr->right, counter);
	return expr->owners && expr->counter.group == counter.group;
}

static bool uses_switched(const struct account *account, const struct expr *expr)
{
	if (expr->left)
		return uses_switched(account, expr->left) || uses_switched(account, expr->right);
	return expr->owners & OF_DOMAIN ||
	       uses_group(expr, schedstat_cpu_counter(account, CPU_TTWU_COUNT));
}

static unsigned shown_by_column(const struct account *account, const struct column *column)
{
	const struct expr *expr = column->expr;

	/* Any note may say why it has no value, or what a formula lacks. */
	if (column->kind == COLUMN_USER || !column_exists(column))
		return ~(unsigned)(SHOWS_INTERVALS | SHOWS_BALANCER_WITHOUT_TREE);
	return (uses_group(expr, cpu_time_busy(account)) ? SHOWS_BUSY : 0) |
	       (uses_group(expr, waiting_counters(account)[THREAD_WAIT_NS]) ? SHOWS_WAITING : 0) |
	       (uses_switched(account, expr) ? SHOWS_SWITCHED : 0) |
	       (strstr(column->key, "balance_") ? SHOWS_BALANCING_TIME : 0) |
	       (column->requested || column->kind == COLUMN_EVENT || column->kind == COLUMN_COVERAGE
			? SHOWS_EVENTS
			: 0);
}

static unsigned shown_by_table(const struct view *view, const struct block *block)
{
	const struct table_kind *kind = block->table.kind;
	const bool is_of_cpus = kind->owners & (OF_CPU | OF_DOMAIN | OF_BUS) &&
				!(kind->for_workload && view_times_workload(view));
	unsigned shown = 0;

	vec_for_each(column, &block->columns)
		shown |= shown_by_column(view->account, *column);
	shown = is_of_cpus ? shown | SHOWS_CPU_COUNTS : shown & SHOWS_WAITING;
	if (kind == &domain_table || kind == &level_table || kind == &migration_table)
		shown |= SHOWS_LEVELS;
	if (kind != &domain_table && shown & SHOWS_SWITCHED)
		shown |= SHOWS_BALANCER_WITHOUT_TREE;
	/* The usual tables leave out an event that could not be counted. */
	if (is_of_cpus && !view->fields.len)
		shown |= SHOWS_EVENTS;
	return shown | (kind == &interval_table ? SHOWS_INTERVALS : 0);
}

static unsigned shown_by_block(const struct view *view, const struct block *block)
{
	if (block->kind == BLOCK_OUTLINE)
		return ~0U;
	if (block->table.kind)
		return shown_by_table(view, block);
	if (block->topic == TOPIC_DECISIONS)
		return SHOWS_SWITCHED | SHOWS_LEVELS | SHOWS_CPU_COUNTS |
		       SHOWS_BALANCER_WITHOUT_TREE;
	if (block->topic == TOPIC_MOVES || block->topic == TOPIC_BALANCER)
		return SHOWS_SWITCHED | SHOWS_LEVELS |
		       (block->topic == TOPIC_MOVES ? SHOWS_BALANCING_TIME : 0);
	return block->kind == BLOCK_FINDINGS ? SHOWS_FINDINGS | SHOWS_WAITING : 0;
}

static bool is_wanted(const struct note *note, unsigned shown)
{
	array_for_each(subject, subjects)
		if (streq(subject->code, note->code))
			return subject->is_about & shown;
	return true;
}

bool note_is_about_busy(const struct note *note)
{
	return !is_wanted(note, 0) && is_wanted(note, SHOWS_BUSY);
}

void document_add_notes(struct document *document, const struct report *report)
{
	unsigned shown = report->view->query->all || document->with_details ? ~0U : 0;
	struct block *notes;

	vec_for_each(block, &document->blocks)
		shown |= shown_by_block(report->view, block);
	notes = document_add(document, BLOCK_NOTES);
	vec_for_each(note, &report->notes)
		if (is_wanted(note, shown))
			notes_copy(&notes->notes, note);
}
