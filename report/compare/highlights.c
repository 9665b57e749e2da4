#include "report/compare/highlights.h"

#include <math.h>

#include "report/compare/shown_rows.h"

#define MOST_OUTCOMES 3
#define MOST_DECISIONS 2
#define MOST_COUNTERS 5
/* An untested count must change by this share of the slices, or a handful of events would make the
 * headline. */
#define LEAST_SHARE_OF_SLICES 0.01
/* Idle time is worth a sentence if it changed by so many points, while so many tasks waited. */
#define LEAST_IDLE_POINTS 2
#define LEAST_WAITING_TASKS 1

struct topic {
	const char *key, *phrase;
	const char *before_level; /* NULL if it has no levels */
};

/* What a user feels, in the order to say it. Scores come before them all. */
static const struct topic outcomes[] = {
	{ "workload_seconds", "the command's time" },
	{ "workload_wait_p99_ns", "the workload's p99 wait" },
	{ "wait_ns", "waiting" },
	{ "wait_p99_ns", "the p99 wait" },
	{ "wasted_ns", "waiting beside idle CPUs" },
	{ "balance_ns", "balancing time" },
};

/* What the scheduler did. These count events, so their changes can be weighed against each other.
 */
static const struct topic counters[] = {
	{ "pcount", "slices" },
	{ "sched_goidle", "going idle" },
	{ "ttwu_local", "same-CPU wake-ups" },
	{ "yld_count", "yields" },
	{ "ttwu_wake_remote", "remote wake-ups", "across" },
	{ "newidle_lb_count", "newidle attempts", "at" },
	{ "newidle_lb_gained", "newidle pulls", "at" },
	{ "idle_lb_gained", "idle pulls", "at" },
	{ "busy_lb_gained", "busy pulls", "at" },
	{ "failed", "failed pulls", "at" },
	{ "moves", "migrations", "across" },
	{ "wakeups_beside_idle", "wake-ups beside idle CPUs" },
};

/* Of --decisions. They say why the others changed, so they come first. */
static const struct topic decisions[] = {
	{ "outcome_all_pinned", "all-pinned attempts", "at" },
	{ "outcome_one_task", "one-task attempts", "at" },
	{ "outcome_too_big", "too-big attempts", "at" },
	{ "refused_affinity", "affinity refusals", "at" },
	{ "refused_cache_hot", "cache-hot refusals", "at" },
	{ "refused_throttled", "throttled refusals", "at" },
	{ "refused_delayed", "delayed refusals", "at" },
	{ "refused_llc_preference", "llc-preference refusals", "at" },
};

struct candidate {
	const struct topic *topic;
	const struct compared_row *row;
	double weight;
};

struct search {
	struct comparison *comparison;
	size_t side;
	bool tested;
	VEC(struct candidate) candidates;
};

/* The amount, or its rate if the table has rates. */
static const struct compared_row *shown_form(const struct comparison *comparison, size_t section,
					     const char *key)
{
	const struct compared_row *row = comparison_row(comparison, section, key);
	const struct compared_row *rate =
		row && comparison->per_second && row->field.rate_key
			? comparison_row(comparison, section, row->field.rate_key)
			: NULL;

	return rate ? rate : row;
}

static bool has_changed(const struct search *search, const struct compared_row *row)
{
	const struct side_result *result = row ? &row->results[search->side] : NULL;

	if (!result || search->tested)
		return result && verdict_is_change(result->verdict);
	return result->change.is_new ||
	       fabs(value_number(result->change.pct)) >= LEAST_UNTESTED_PCT;
}

static void show_row(struct comparison *comparison, const struct compared_row *row)
{
	if (!comparison->query->fields && !comparison->query->sort &&
	    comparison->query->detail != DETAIL_ALL_COLUMNS)
		comparison_show_row(comparison, row);
}

/* Takes over the phrase. */
static void add(const struct search *search, const struct compared_row *row, char *phrase)
{
	struct comparison *comparison = search->comparison;

	*vec_add(&comparison->highlights) = (struct highlight){ row, search->side, phrase };
	show_row(comparison, row);
}

static void find_idle_change(const struct search *search)
{
	struct comparison *comparison = search->comparison;
	const struct compared_row *idle = comparison_row(comparison, TOTAL_SECTION,
							 "idle_time_pct"),
				  *waiting = comparison_row(comparison, TOTAL_SECTION,
							    "waiting_tasks");

	if (!waiting || !has_changed(search, idle) ||
	    !(fabs(value_number(idle->results[search->side].median) -
		   value_number(idle->results[0].median)) >= LEAST_IDLE_POINTS) ||
	    !(value_number(waiting->results[0].median) >= LEAST_WAITING_TASKS) ||
	    !(value_number(waiting->results[search->side].median) >= LEAST_WAITING_TASKS))
		return;
	comparison->sides.at[search->side].has_idle_change = true;
	show_row(comparison, idle);
	show_row(comparison, waiting);
}

static void add_outcomes(const struct search *search)
{
	const struct comparison *comparison = search->comparison;
	const size_t end = comparison->highlights.len + MOST_OUTCOMES;

	vec_for_each(row, &comparison->rows)
		if (row->field.is_score && has_changed(search, row))
			add(search, row, xstrdup(row->field.key));
	array_for_each(topic, outcomes) {
		const struct compared_row *row = shown_form(comparison, TOTAL_SECTION, topic->key);

		if (comparison->mixes_tracing && streq(topic->key, "wait_ns"))
			continue;
		if (comparison->highlights.len < end && has_changed(search, row))
			add(search, row, xstrdup(topic->phrase));
	}
}

/* Its weight is the events that came or went, times the share that they are. Returns true if it
 * counts. */
static bool offer(struct search *search, const struct topic *topic, size_t section)
{
	const struct compared_row *row = shown_form(search->comparison, section, topic->key),
				  *slices = shown_form(search->comparison, TOTAL_SECTION, "pcount");
	double base, events;

	if (!has_changed(search, row))
		return false;
	base = value_number(row->results[0].median);
	events = fabs(value_number(row->results[search->side].median) - base);
	if (!search->tested && slices &&
	    events < LEAST_SHARE_OF_SLICES * value_number(slices->results[0].median))
		return false;
	*vec_add(&search->candidates) =
		(struct candidate){ topic, row, events * events / fmax(base, events) };
	return true;
}

static int weightiest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->row, b->row);
}

static void add_counters(struct search *search, const struct topic *topics, size_t count,
			 size_t most)
{
	const struct comparison *comparison = search->comparison;

	search->candidates.len = 0;
	for (const struct topic *topic = topics; topic < topics + count; topic++) {
		bool at_a_level = false;

		/* With one level, naming it says nothing. */
		for (size_t section = TOTAL_SECTION + 1;
		     topic->before_level && comparison->sections.len > 2 &&
		     section < comparison->sections.len;
		     section++)
			at_a_level |= offer(search, topic, section);
		if (!at_a_level)
			offer(search, topic, TOTAL_SECTION);
	}
	vec_sort(&search->candidates, weightiest_first);
	for (size_t i = 0; i < MIN(search->candidates.len, most); i++) {
		const struct candidate *best = &search->candidates.at[i];
		struct buf phrase = { 0 };

		buf_puts(&phrase, best->topic->phrase);
		if (best->row->section != TOTAL_SECTION) {
			buf_printf(&phrase, " %s ", best->topic->before_level);
			level_put_name(&phrase, &comparison->sections.at[best->row->section]);
		}
		add(search, best->row, buf_take(&phrase));
	}
}

void comparison_find_highlights(struct comparison *comparison)
{
	for (size_t side = 1; side < comparison->sides.len; side++) {
		struct search search = { comparison, side,
					 comparison_side_tested(comparison, side) };
		const struct compared_row *busy =
			comparison_row(comparison, TOTAL_SECTION, "busy_pct");
		const size_t before = comparison->highlights.len;

		find_idle_change(&search);
		add_outcomes(&search);
		add_counters(&search, decisions, ARRAY_SIZE(decisions), MOST_DECISIONS);
		add_counters(&search, counters, ARRAY_SIZE(counters), MOST_COUNTERS);
		if (comparison->highlights.len == before &&
		    !comparison->sides.at[side].has_idle_change && has_changed(&search, busy))
			add(&search, busy, xstrdup("busy time"));
		vec_free(&search.candidates);
	}
}
