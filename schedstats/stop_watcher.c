#include "schedstats/stop_watcher.h"

#include <math.h>

#include "report/findings/bursts.h"
#include "report/findings/rules.h"
#include "report/format/value_text.h"
#include "report/metrics/run_values.h"
#include "report/tables/time_text.h"
#include "schedstats/show_report.h"

/* Fields are tested in each interval. Rules are tested over the other two spans, as some need a few
 * seconds. */
static const double span_seconds[NR_STOP_SPANS] = { 0, BURST_STEP_SECONDS, 4.5 };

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
		limit, *end && !streq(end, "%")
	};
	return 0;
}

static int add_codes(struct stop_watcher *watcher, const char *text, struct error *err)
{
	for (struct substr rest = substr_of(text); rest.len;) {
		const struct substr code = substr_cut(&rest, ',');

		if (check_finding_code(code, "finding for --stop-on", err) < 0)
			return -1;
		vec_add(&watcher->tests)->name = substr_dup(code);
	}
	return 0;
}

static void drop_analysis(struct stop_watcher *watcher)
{
	const struct options *options = watcher->loader.options;

	decoder_free(watcher->decoder);
	watcher->decoder = NULL;
	collector_free(&watcher->collector);
	loader_free(&watcher->loader);
	watcher->loader = (struct loader){ options };
	array_for_each(mark, watcher->marks)
		vec_free(mark);
}

/* An analysis grows with the threads that have exited, so each checkpoint starts a new one. */
static int begin_analysis(struct stop_watcher *watcher, const struct run_writer *writer,
			  struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	struct reader reader;

	drop_analysis(watcher);
	watcher->collector = collector_for(watcher->loader.options);
	reader = loader_reader(&watcher->loader, &watcher->collector.sink);
	watcher->decoder = decoder_new("this machine", &reader);
	run_writer_put_header(writer, &text, false);
	buf_add(&text, writer->text.at, writer->text.len);
	if (decoder_frame(watcher->decoder, substr_of_buf(&text), err) < 0)
		return -1;
	array_for_each(mark, watcher->marks)
		cells_copy(mark, &watcher->collector.current->account.ledger.cells);
	return 0;
}

static bool is_of_workload(const char *name)
{
	return substr_starts(substr_of(name), "workload_wait_");
}

/* A test that could never hold must not leave the user waiting for it. */
static int check_limit(const struct stop_watcher *watcher, const struct stop_test *test,
		       struct error *err)
{
	const struct options *options = watcher->loader.options;
	const struct column *column =
		is_of_workload(test->name)
			? NULL
			: columns_find(&watcher->collector.current->columns, test->name, err);

	if (is_of_workload(test->name)) {
		if (!streq(test->name, "workload_wait_p99_ns") &&
		    !streq(test->name, "workload_wait_max_ns"))
			return error_set(err,
					 "--stop-on: the workload has workload_wait_p99_ns and "
					 "workload_wait_max_ns, not %s",
					 test->name);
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
				 column->added_later && !options->trace && !column_exists(column)
					 ? "; it needs --trace"
					 : "");
	if (test->is_time && column->unit.kind != UNIT_NS)
		return error_set(err, "--stop-on: %s is no time, so its limit takes no unit",
				 column->key);
	return 0;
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

	if (!column)
		run_values_list(&of_run, &view->account->info->scores, &selection);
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

static char *test_span(const struct stop_watcher *watcher, const struct view *view, bool for_rules)
{
	struct findings findings = { 0 };
	bool has_checked = false;
	char *reason = NULL;

	vec_for_each(test, &watcher->tests) {
		if (for_rules && !test->sign && !has_checked)
			rules_check(&findings, view, true);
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

static void test_spans(struct stop_watcher *watcher, const struct run_writer *writer,
		       struct notes *notes)
{
	const struct analysis *analysis = watcher->collector.current;

	for (size_t span = 0; span < NR_STOP_SPANS && !watcher->reason; span++) {
		const struct window window = { &analysis->account.ledger, &watcher->marks[span],
					       &analysis->account.ledger.cells };
		AUTO_VIEW struct view view = { 0 };
		struct error ignored; /* as when the cgroup of --cgroup is gone for a time */

		/* The analysis ends at a checkpoint, and so must the spans. */
		if ((double)window_cell(&window, CELL_ELAPSED) <
			    span_seconds[span] * NS_PER_SECOND &&
		    !writer->machine->sampling.sample.is_checkpoint)
			continue;
		if (view_open(&view, &analysis->account, &analysis->columns,
			      watcher->collector.query, window, &ignored) == 0)
			watcher->reason = test_span(watcher, &view, span > 0);
		if (watcher->reason)
			note_stop(watcher, &view, notes);
		cells_copy(&watcher->marks[span], window.to);
	}
}

static int take_sample(struct watcher *base, const struct run_writer *writer, struct notes *notes,
		       struct error *err)
{
	struct stop_watcher *watcher = (struct stop_watcher *)base;

	if (!watcher->decoder) {
		if (begin_analysis(watcher, writer, err) < 0)
			return -1;
		vec_for_each(test, &watcher->tests)
			if (test->sign && check_limit(watcher, test, err) < 0)
				return -1;
		return 0;
	}
	if (decoder_frame(watcher->decoder, substr_of_buf(&writer->text), err) < 0)
		return -1;
	test_spans(watcher, writer, notes);
	if (watcher->reason)
		return 1;
	return writer->machine->sampling.sample.is_checkpoint ? begin_analysis(watcher, writer, err)
							      : 0;
}

int stop_watcher_open(struct stop_watcher *watcher, const struct options *options,
		      struct error *err)
{
	*watcher = (struct stop_watcher){ { take_sample }, .loader = { options } };
	vec_for_each(text, &options->stop_on)
		if ((strpbrk(*text, "<>") ? add_limit : add_codes)(watcher, *text, err) < 0)
			return -1;
	return 0;
}

void stop_watcher_close(struct stop_watcher *watcher)
{
	drop_analysis(watcher);
	vec_for_each(test, &watcher->tests)
		free(test->name);
	vec_free(&watcher->tests);
	free(watcher->reason);
}
