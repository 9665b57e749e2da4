#include "schedstats/stop_watcher.h"

#include <math.h>

#include "report/findings/check.h"
#include "report/findings/rule.h"
#include "report/format/value_text.h"
#include "report/metrics/run_values.h"
#include "report/tables/time_text.h"
#include "schedstats/show_report.h"

static const double span_seconds[NR_STOP_SPANS] = { [SPAN_STEP] = STEP_SECONDS, [SPAN_LONG] = 4.5 };

static int add_limit(struct stop_watcher *watcher, const char *text, struct error *err)
{
	const char *sign = strpbrk(text, "<>"), *number = sign + 1 + strspn(sign + 1, " ");
	char *end;
	double limit = strtod(number, &end);
	uint64_t ns;

	if (*end && !streq(end, "%"))
		limit = duration_parse(number, &ns) ? (double)ns : NAN;
	if (sign == text || end == number || !isfinite(limit))
		return error_set(err,
				 "--stop-on takes a finding's code, or a test such as "
				 "'wait_max_ns>100ms': not '%s'",
				 text);
	*vec_add(&watcher->tests) = (struct stop_test){
		substr_dup(substr_trim((struct substr){ text, (size_t)(sign - text) })), *sign,
		limit,
		streq(end, "%") ? UNIT_PERCENT
		: *end		? UNIT_NS
				: UNIT_NUMBER
	};
	return 0;
}

int stop_watcher_check_rules(const struct stop_watcher *watcher, bool has_schedstat,
			     struct error *err)
{
	const struct options *options = watcher->running.loader.options;
	const struct rule_data has = { options->trace, has_schedstat,
				       options->sampled_tasks != TASKS_NONE, true };

	vec_for_each(test, &watcher->tests)
		list_for_each(rule, rules)
			if (streq(test->name, rule->code) && rule_lacks(rule, has))
				return error_set(err, "--stop-on: %s needs %s", rule->code,
						 rule_lacks(rule, has));
	return 0;
}

static int add_codes(struct stop_watcher *watcher, const char *text, struct error *err)
{
	for (struct substr rest = substr_of(text); rest.len;) {
		const struct substr code = substr_cut(&rest, ',');

		if (check_finding_code(code, "finding", err) < 0)
			return error_wrap(err, "--stop-on takes a finding's code, or FIELD>VALUE");
		vec_add(&watcher->tests)->name = substr_dup(code);
	}
	return 0;
}

/* An analysis grows with the threads that have exited, so a new one begins at a checkpoint. */
static int begin_analysis(struct stop_watcher *watcher, const struct run_writer *writer,
			  struct error *err)
{
	if (running_analysis_begin(&watcher->running, writer, err) < 0)
		return -1;
	array_for_each(mark, watcher->marks)
		cells_copy(mark, &watcher->running.collector.current->account.ledger.cells);
	return 0;
}

static bool is_of_workload(const char *name)
{
	return substr_starts(substr_of(name), "workload_wait_");
}

/* A field that is never there must not leave the user waiting for it. */
static int check_limit(const struct stop_watcher *watcher, const struct stop_test *test,
		       struct error *err)
{
	const struct options *options = watcher->running.loader.options;
	const struct column *column =
		is_of_workload(test->name)
			? NULL
			: columns_find(&watcher->running.collector.current->columns, test->name,
				       err);

	if (is_of_workload(test->name)) {
		if (!streq(test->name, "workload_wait_p99_ns") &&
		    !streq(test->name, "workload_wait_max_ns"))
			return error_set(err,
					 "--stop-on: the workload has workload_wait_p99_ns and "
					 "workload_wait_max_ns, not %s",
					 test->name);
		if (options->sampled_tasks == TASKS_NONE)
			return error_set(err, "--stop-on: %s needs sampled threads", test->name);
		return options->trace && (options->pid || options->query.threads.cgroup)
			       ? 0
			       : error_set(err, "--stop-on: %s needs --trace, and -p or --cgroup",
					   test->name);
	}
	if (!column)
		return error_wrap(err, "--stop-on");
	if (!column_exists(column) || column->expr->owners & OF_MEMBERS)
		return error_set(err, "--stop-on: the machine as a whole has no %s here%s",
				 column->key,
				 !column->field && !options->trace && !column_exists(column)
					 ? "; it needs --trace"
					 : "");
	if (test->unit != UNIT_NUMBER && test->unit != column->unit.kind)
		return error_set(err, "--stop-on: %s is no %s", column->key,
				 test->unit == UNIT_NS ? "time, so its limit takes no unit"
						       : "percentage");
	return 0;
}

static bool is_counted(const struct expr *expr, const struct scope *scope)
{
	if (expr->left)
		return is_counted(expr->left, scope) && is_counted(expr->right, scope);
	return !expr->owners || scope_sum(scope, expr->counter).counted;
}

/* It takes an interval to show what this kernel and this user can count. */
static int check_counted(const struct stop_watcher *watcher, struct error *err)
{
	const struct analysis *analysis = watcher->running.collector.current;
	AUTO_VIEW struct view view = { 0 };
	struct scope total;

	if (analysis_view(analysis, watcher->running.collector.query, &view, err) < 0)
		return 0;
	total = view_total(&view);
	vec_for_each(test, &watcher->tests) {
		const struct column *column = test->sign && !is_of_workload(test->name)
						      ? columns_find(view.columns, test->name, err)
						      : NULL;

		if (column && !is_counted(column->expr, &total))
			return error_set(
				err,
				"--stop-on: %s is not counted here; the report's notes say why",
				test->name);
	}
	return 0;
}

/* In a very short time, an amount can be small and a ratio can be anything. */
static bool needs_whole_interval(const struct stop_test *test, const struct column *column)
{
	return test->sign == '<' || (column && column->expr->degree != DEGREE_AMOUNT &&
				     column->expr->op != EXPR_QUANTILE);
}

static char *test_limit(const struct stop_test *test, const struct view *view)
{
	const struct selection selection = view_selection(view);
	const struct scope total = view_total(view);
	struct error none;
	const struct column *column =
		is_of_workload(test->name) ? NULL : columns_find(view->columns, test->name, &none);
	struct run_values of_run = { 0 };
	struct value value;

	if (needs_whole_interval(test, column) &&
	    window_cell(&view->window, CELL_ELAPSED) < view->account->info->interval_ns / 2)
		return NULL;
	if (!column)
		run_values_list(&of_run, &view->account->info->scores, &selection, &total);
	value = column ? column_value(column, &total) : run_values_get(&of_run, test->name);
	vec_free(&of_run);
	if (test->sign == '>' ? value_number(value) > test->limit
			      : !value.bound && value_number(value) < test->limit)
		return xasprintf("%s was %s", test->name,
				 value_text(column ? column->unit : (struct unit){ UNIT_NS }, value,
					    PRECISION_USUAL)
					 .text);
	return NULL;
}

static char *test_span(const struct stop_watcher *watcher, const struct view *view,
		       enum stop_span span)
{
	const bool for_rules = span != SPAN_INTERVAL;
	struct findings findings = { 0 };
	bool has_checked = false;
	char *reason = NULL;

	vec_for_each(test, &watcher->tests) {
		if (for_rules && !test->sign && !has_checked)
			check_window(&findings, view, span == SPAN_STEP);
		has_checked |= !test->sign;
		if (!for_rules && test->sign && !reason)
			reason = test_limit(test, view);
		vec_for_each(finding, &findings)
			if (!test->sign && !reason &&
			    (streq(test->name, "any") || streq(test->name, finding->code)))
				reason = xasprintf("it found %s", finding->code);
	}
	findings_free(&findings);
	return reason;
}

static void note_stop(struct stop_watcher *watcher, const struct view *view, struct notes *notes)
{
	const struct moment start = moment_of(view->window.from), end = moment_of(view->window.to);
	AUTO_BUF struct buf flags = { 0 };

	watcher->range = (struct time_range){ { TIME_WALL, start.clocks[CLOCK_KIND_WALL] },
					      { TIME_WALL, end.clocks[CLOCK_KIND_WALL] } };
	put_wall_range_flags(&flags, view->account, &start, &end);
	notes_add(notes, "stopped", NULL, "The recorder stopped because %s: see %s.",
		  watcher->reason, buf_str(&flags));
}

static struct window window_of(const struct stop_watcher *watcher, enum stop_span span)
{
	const struct ledger *ledger = &watcher->running.collector.current->account.ledger;

	return (struct window){ ledger, &watcher->marks[span], &ledger->cells };
}

/* 1 when the span is complete. */
static double share_passed(const struct stop_watcher *watcher, enum stop_span span)
{
	const struct window window = window_of(watcher, span);

	return span == SPAN_INTERVAL ? 1
				     : (double)window_cell(&window, CELL_ELAPSED) / NS_PER_SECOND /
					       span_seconds[span];
}

/* `analysis_ends`: those that are not complete are tested too. */
static void test_spans(struct stop_watcher *watcher, bool analysis_ends, struct notes *notes)
{
	const struct analysis *analysis = watcher->running.collector.current;

	for (enum stop_span span = 0; span < NR_STOP_SPANS && !watcher->reason; span++) {
		const struct window window = window_of(watcher, span);
		AUTO_VIEW struct view view = { 0 };
		struct error ignored; /* as when the cgroup of --cgroup is gone for a time */

		if (share_passed(watcher, span) < 1 && !analysis_ends)
			continue;
		if (view_open(&view, &analysis->account, &analysis->columns,
			      watcher->running.collector.query, window, &ignored) == 0)
			watcher->reason = test_span(watcher, &view, span);
		if (watcher->reason)
			note_stop(watcher, &view, notes);
		cells_copy(&watcher->marks[span], window.to);
	}
}

static int take_sample(struct watcher *base, const struct run_writer *writer, bool is_last,
		       struct notes *notes, struct error *err)
{
	struct stop_watcher *watcher = (struct stop_watcher *)base;
	bool restarts;

	if (watcher->reason)
		return 1;
	if (!watcher->running.decoder) {
		if (begin_analysis(watcher, writer, err) < 0)
			return -1;
		vec_for_each(test, &watcher->tests)
			if (test->sign && check_limit(watcher, test, err) < 0)
				return -1;
		return 0;
	}
	if (running_analysis_add(&watcher->running, writer, err) < 0)
		return -1;
	if (!watcher->has_interval && check_counted(watcher, err) < 0)
		return -1;
	watcher->has_interval = true;
	/* Half of the long span is still enough for every rule. */
	restarts = writer->machine->sampling.sample.is_checkpoint &&
		   share_passed(watcher, SPAN_LONG) >= 0.5;
	test_spans(watcher, restarts || is_last, notes);
	if (watcher->reason)
		return 1;
	return restarts ? begin_analysis(watcher, writer, err) : 0;
}

int stop_watcher_open(struct stop_watcher *watcher, const struct options *options,
		      struct error *err)
{
	*watcher = (struct stop_watcher){ { take_sample }, .running.loader = { options } };
	vec_for_each(text, &options->stop_on)
		if ((strpbrk(*text, "<>") ? add_limit : add_codes)(watcher, *text, err) < 0)
			return -1;
	return 0;
}

void stop_watcher_close(struct stop_watcher *watcher)
{
	running_analysis_end(&watcher->running);
	array_for_each(mark, watcher->marks)
		vec_free(mark);
	vec_for_each(test, &watcher->tests)
		free(test->name);
	vec_free(&watcher->tests);
	free(watcher->reason);
}
