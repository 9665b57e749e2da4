#include "report/decision_blocks.h"

#include <math.h>

#include "lib/human.h"
#include "report/sources/trace/book.h"
#include "report/tables/rows/decisions.h"

#define LABEL_WIDTH 8
#define MOST_SUMMARY_LEVELS 8
#define MOST_PROCESSES 8
#define MOST_WORKERS 3

static struct grid *begin_grid(struct document *document, const char *heading)
{
	struct grid *grid = &document_add(document, BLOCK_GRID)->grid;

	grid_add_left(grid, TEXT_BOLD, substr_of(heading));
	return grid;
}

static void add_text(struct grid *grid, const char *text)
{
	grid_add(grid, TEXT_PLAIN, substr_of(text));
}

static void add_count(struct grid *grid, struct value count)
{
	grid_printf(grid, TEXT_PLAIN, "%s%s", count.bound ? ">=" : "",
		    count.kind == VALUE_ABSENT ? "-" : human_count(count.count).text);
}

static void add_level(struct grid *grid, enum text_style style, const struct row *level, bool ascii)
{
	AUTO_BUF struct buf name = { 0 };

	row_put_label(&name, level, 0, ascii);
	text_shorten(&name, 0, LABEL_WIDTH);
	grid_add(grid, style, substr_of_buf(&name));
}

static struct grid *begin_by_level(struct document *document, const char *heading,
				   const struct table *levels)
{
	struct grid *grid = begin_grid(document, heading);

	vec_for_each(level, &levels->rows)
		add_level(grid, TEXT_BOLD, level, document->ascii);
	grid_end_row(grid);
	return grid;
}

/* The whole percentages add up to 100: those that rounding down cut most are rounded up. */
static void add_share(struct grid *grid, const double *shares, size_t count, size_t own)
{
	const double exact = 100 * shares[own];
	double spare = 100, percent;

	if (!(exact > 0)) {
		grid_add(grid, TEXT_DIM, substr_of(isnan(exact) ? "-" : "0%"));
		return;
	}
	for (size_t i = 0; i < count; i++) {
		const double cut = fmod(100 * shares[i], 1);

		spare -= floor(100 * shares[i]) +
			 (cut > fmod(exact, 1) || (cut == fmod(exact, 1) && i < own));
	}
	percent = floor(exact) + (spare > 0);
	if (percent == 0 || (percent == 100 && exact < 100))
		add_text(grid, percent == 0 ? "<1%" : ">99%");
	else
		grid_printf(grid, TEXT_PLAIN, "%.0f%%", percent);
}

/* Gives NULL if no task was refused. */
static const char *main_reason(const struct scope *level, unsigned idle_types)
{
	const struct refusals refusals = refusals_of(level, idle_types);

	return refusals.counts[refusals.order[0]].count ? refusal_names[refusals.order[0]] : NULL;
}

static void add_outcomes(struct document *document, const struct table *levels, enum idle_type type)
{
	static const char *const headings[NR_IDLE_TYPES] = { "BUSY", "IDLE", "NEWIDLE" };
	struct grid *grid = begin_by_level(document, headings[type], levels);
	struct outcomes of_level[MAX_LEVELS];
	bool has_refusals = false;

	add_text(grid, "attempts");
	for (size_t i = 0; i < levels->rows.len; i++) {
		of_level[i] = outcomes_of(&levels->rows.at[i].scope, 1U << type);
		has_refusals |= main_reason(&levels->rows.at[i].scope, 1U << type) != NULL;
		add_count(grid, of_level[i].attempts);
	}
	grid_end_row(grid);
	for (enum attempt_outcome outcome = 0; outcome < NR_OUTCOMES; outcome++) {
		bool occurred = false;

		for (size_t i = 0; i < levels->rows.len; i++)
			occurred |= of_level[i].shares[outcome] > 0;
		if (!occurred)
			continue;
		grid_printf(grid, TEXT_PLAIN, "  %s", outcome_names[outcome]);
		for (size_t i = 0; i < levels->rows.len; i++)
			add_share(grid, of_level[i].shares, NR_OUTCOMES, outcome);
		grid_end_row(grid);
	}
	if (!has_refusals)
		return;
	add_text(grid, "refused mostly for");
	vec_for_each(level, &levels->rows) {
		const char *reason = main_reason(&level->scope, 1U << type);

		add_text(grid, reason ? reason : "-");
	}
	grid_end_row(grid);
}

static void add_refusals(struct document *document, const struct table *levels)
{
	const struct scope total = view_total(levels->view);
	const struct refusals all = refusals_of(&total, WHEN_ANY);
	struct grid *grid;

	if (!all.counts[all.order[0]].count)
		return;
	grid = begin_by_level(document, "REFUSED FOR", levels);
	array_for_each(reason, all.order) {
		if (!all.counts[*reason].count)
			break;
		add_text(grid, refusal_names[*reason]);
		vec_for_each(level, &levels->rows)
			add_count(grid, refusals_of(&level->scope, WHEN_ANY).counts[*reason]);
		grid_end_row(grid);
	}
}

static void add_processes(struct document *document, const struct view *view)
{
	AUTO_TABLE struct table table = { 0 };
	struct grid *grid;

	table_build(&table, &refused_process_table, view);
	if (!table_len(&table))
		return;
	grid = begin_grid(document, "REFUSED MOST");
	grid_add(grid, TEXT_BOLD, substr_of("TIMES"));
	grid_add_left(grid, TEXT_BOLD, substr_of("FOR"));
	grid_end_row(grid);
	for (size_t i = 0; i < table_len(&table) && (i < MOST_PROCESSES || view->query->all); i++) {
		const struct decision_record *record = table_row(&table, i)->record;
		AUTO_BUF struct buf name = { 0 }, safe = { 0 };

		party_put(&name, &record->process);
		text_put_safe(&safe, buf_str(&name), document->ascii);
		add_text(grid, buf_str(&safe));
		add_count(grid, record->count);
		add_text(grid, refusal_names[record->reason]);
		grid_end_row(grid);
	}
}

struct worker {
	uint32_t cpu;
	struct value attempts, ns;
};

static int busiest_first(const void *left, const void *right)
{
	const struct worker *a = left, *b = right;

	return a->attempts.count != b->attempts.count
		       ? COMPARE(b->attempts.count, a->attempts.count)
		       : COMPARE(a->cpu, b->cpu);
}

/* The CPUs that balanced most for sleeping ones. */
static void add_workers(struct document *document, const struct view *view)
{
	const struct scope total = view_total(view);
	VEC(struct worker) workers = { 0 };
	struct grid *grid = NULL;

	vec_for_each(cpu, &view->cpus) {
		const struct scope own = scope_narrow(&total, cpu, 1);

		*vec_add(&workers) = (struct worker){
			*cpu, counter_value(&own, nohz_counter(view->account, ATTEMPTS_FOR_OTHERS)),
			counter_value(&own, nohz_counter(view->account, BALANCE_FOR_OTHERS_NS))
		};
	}
	vec_sort(&workers, busiest_first);
	vec_for_each(worker, &workers) {
		if (!worker->attempts.count ||
		    (worker == workers.at + MOST_WORKERS && !view->query->all))
			break;
		if (!grid) {
			grid = begin_grid(document, "NOHZ BALANCER");
			grid_add(grid, TEXT_BOLD, substr_of("ATTEMPTS"));
			grid_add(grid, TEXT_BOLD, substr_of("TOOK"));
			grid_end_row(grid);
		}
		grid_printf(grid, TEXT_PLAIN, "CPU %u", worker->cpu);
		add_count(grid, worker->attempts);
		grid_printf(grid, TEXT_PLAIN, "%s%s", worker->ns.bound ? ">=" : "",
			    human_time((double)worker->ns.count).text);
		grid_end_row(grid);
	}
	vec_free(&workers);
}

static void add_placement(struct grid *grid, const struct scope *total, enum wake_target target,
			  enum idle_cpu idle)
{
	static const char *const beside[NR_IDLE_CPUS] = { "", ", one idle in cache",
							  ", one idle further" };
	struct value counts[NR_CHOICES];
	uint64_t any = 0;

	for (enum wake_choice i = 0; i < NR_CHOICES; i++) {
		counts[i] = counter_value(
			total, wakeup_counter(total->account, PLACEMENT_AT(i, target, idle)));
		any |= counts[i].count;
	}
	if (!any && (target != TARGET_IDLE || idle != IDLE_CPU_NONE))
		return;
	grid_printf(grid, TEXT_PLAIN, "%s%s", wake_target_names[target], beside[idle]);
	array_for_each(count, counts)
		add_count(grid, *count);
	grid_end_row(grid);
}

static void add_placements(struct document *document, const struct view *view)
{
	static const char *const heads[NR_CHOICES] = { "PREVIOUS", "WAKER", "SAME-CACHE",
						       "OTHER-CACHE" };
	struct grid *grid = begin_grid(document, "WOKEN ONTO");
	const struct scope total = view_total(view);

	array_for_each(head, heads)
		grid_add(grid, TEXT_BOLD, substr_of(*head));
	grid_end_row(grid);
	for (enum wake_target target = 0; target < NR_TARGETS; target++)
		for (enum idle_cpu idle = 0; idle < NR_IDLE_CPUS; idle++)
			add_placement(grid, &total, target, idle);
}

void document_add_decisions(struct document *document, const struct view *view)
{
	AUTO_TABLE struct table levels = { 0 };

	document->topic = TOPIC_DECISIONS;
	table_build(&levels, &level_table, view);
	for (enum idle_type type = 0; type < NR_IDLE_TYPES && levels.rows.len; type++)
		add_outcomes(document, &levels, type);
	add_refusals(document, &levels);
	add_processes(document, view);
	/* These two belong to no level. */
	if (view->level == ALL_LEVELS)
		add_workers(document, view);
	if (view->level == ALL_LEVELS && account_has_probe(view->account, PROBE_PLACEMENTS))
		add_placements(document, view);
	document->topic = TOPIC_NONE;
}

/* Of the attempts that chose a source and moved nothing. */
static void add_main_failure(struct grid *grid, const struct scope *level,
			     const struct outcomes *outcomes)
{
	const enum attempt_outcome failure = commonest_from(outcomes, OUTCOME_ALL_PINNED);
	const char *reason = main_reason(level, WHEN_ANY);

	if (!outcomes->counts[failure].count)
		add_text(grid, "-");
	else if (reason && (failure == OUTCOME_ALL_PINNED || failure == OUTCOME_ALL_REFUSED))
		add_text(grid, reason);
	else
		add_text(grid, outcome_names[failure]);
}

void document_add_outcome_summary(struct document *document, const struct view *view)
{
	enum { MOVED, BALANCED, PINNED, FAILED, NR_PARTS };
	static const char *const heads[] = { "ATTEMPTS", "MOVED", "BALANCED", "PINNED", "FAILED" };
	struct grid *grid = begin_grid(document, "OUTCOMES");
	AUTO_TABLE struct table levels = { 0 };

	array_for_each(head, heads)
		grid_add(grid, TEXT_BOLD, substr_of(*head));
	grid_add_left(grid, TEXT_BOLD, substr_of("MAIN REASON"));
	grid_end_row(grid);
	table_build(&levels, &level_table, view);
	for (size_t i = 0; i < MIN(levels.rows.len, MOST_SUMMARY_LEVELS); i++) {
		const struct row *level = &levels.rows.at[i];
		const struct outcomes outcomes = outcomes_of(&level->scope, WHEN_ANY);
		double shares[NR_PARTS] = { 0 };

		for (enum attempt_outcome outcome = 0; outcome < NR_OUTCOMES; outcome++)
			shares[outcome == OUTCOME_MOVED	       ? MOVED
			       : outcome < OUTCOME_ALL_PINNED  ? BALANCED
			       : outcome == OUTCOME_ALL_PINNED ? PINNED
							       : FAILED] +=
				outcomes.shares[outcome];
		add_level(grid, TEXT_PLAIN, level, document->ascii);
		add_count(grid, outcomes.attempts);
		for (size_t part = 0; part < NR_PARTS; part++)
			add_share(grid, shares, NR_PARTS, part);
		add_main_failure(grid, &level->scope, &outcomes);
		grid_end_row(grid);
	}
}

void document_add_placement_summary(struct document *document, const struct view *view)
{
	static const char *const phrases[NR_TARGETS] = {
		[TARGET_BUSY] = "queued behind other tasks",
		[TARGET_SCHED_IDLE] = "went onto SCHED_IDLE tasks",
		[TARGET_SYNC] = "went onto a waker that was about to sleep",
	};
	const struct scope total = view_total(view);
	AUTO_BUF struct buf text = { 0 };
	struct block *block;

	for (enum wake_target target = TARGET_BUSY; target <= TARGET_SYNC; target++) {
		const struct value count = wakeups_beside_idle(&total, target, IDLE_CPU_SAME_CACHE);

		if (count.count)
			buf_printf(&text, "%s%s%s%s %s", text.len ? ", " : "",
				   count.bound ? ">=" : "", human_count(count.count).text,
				   text.len	      ? ""
				   : count.count == 1 ? " wake-up"
						      : " wake-ups",
				   phrases[target]);
	}
	if (!text.len)
		return;
	block = document_add(document, BLOCK_LINE);
	block->title = xstrdup("PLACED ");
	block->subtitle =
		xasprintf("While a CPU that the task may use was idle, %s.", buf_str(&text));
}
