#include "report/analysis.h"

#include <inttypes.h>

#include "lib/human.h"
#include "report/metrics/sources.h"
#include "report/notes.h"
#include "report/tables/time_text.h"

/* Of one input. */
#define MAX_COMPARED_BYTES (384 * MIB)

void analysis_free(struct analysis *analysis)
{
	if (!analysis)
		return;
	vec_free(&analysis->previous);
	vec_free(&analysis->row_start);
	picked_process_free(&analysis->picked);
	intervals_free(&analysis->intervals);
	timeline_free(&analysis->timeline);
	peaks_free(&analysis->peaks);
	checks_free(&analysis->checks);
	columns_free(&analysis->columns);
	account_free(&analysis->account);
	run_info_free(&analysis->info);
	free(analysis);
}

int analysis_view(const struct analysis *analysis, const struct query *query, struct view *view,
		  struct error *err)
{
	const int status = view_open(view, &analysis->account, &analysis->columns, query,
				     account_window(&analysis->account), err);

	view->intervals = &analysis->intervals;
	return status < 0 ? status : picked_process_check(&analysis->picked, &analysis->info, err);
}

void analysis_notes(const struct analysis *analysis, const struct view *view, struct notes *notes)
{
	AUTO_BUF struct buf cell = { 0 }, more = { 0 };

	picked_process_add_notes(&analysis->picked, notes);
	notes_gather(notes, view);
	if (analysis->runs < 2)
		return;
	if (analysis->next_in_range)
		buf_printf(&more, " The time of --from and --to goes on in run %" PRIu64 ".",
			   analysis->next_in_range);
	else if (analysis->info.keep_ns && !analysis->info.part.is_cut)
		buf_puts(&more,
			 " The recorder was restarted; --from HH:MM finds a time in any run.");
	bench_cell_put_label(&cell, &analysis->info.cell);
	notes_add(notes, "several-runs", NULL,
		  "This is run %" PRIu64 " of %" PRIu64 "%s%s; --run N picks another.%s",
		  analysis->run, analysis->runs, cell.len ? ", with " : "", buf_str(&cell),
		  buf_str(&more));
}

void analysis_summarise(const struct view *view, struct run_summary *summary)
{
	run_summary_make(summary, view);
	notes_gather(&summary->notes, view);
}

/*
 * An error is not reported here: the query may yet fit the whole run, and is checked against that.
 */
static bool view_since(struct view *view, const struct collector *collector,
		       const struct cells *mark)
{
	const struct analysis *analysis = collector->current;
	struct window window = account_window(&analysis->account);
	struct error ignored;

	if (mark->len)
		window.from = mark;
	return view_open(view, &analysis->account, &analysis->columns, collector->query, window,
			 &ignored) == 0;
}

static int watch_interval(struct collector *collector, struct error *err)
{
	struct analysis *analysis = collector->current;
	AUTO_VIEW struct view view = { 0 };
	int status = 0;

	if (collector->finds_peaks && analysis->account.timed)
		peaks_add(&analysis->peaks, &analysis->account, &analysis->columns,
			  analysis->previous.len ? &analysis->previous : &analysis->account.start);
	if (collector->on_interval && view_since(&view, collector, &analysis->previous))
		status = collector->on_interval(collector, analysis, &view, err);
	cells_copy(&analysis->previous, &analysis->account.ledger.cells);
	return status;
}

/* A row of --step ends at the sample nearest to a multiple of it, so that the rows do not drift. */
static bool is_row_due(const struct analysis *analysis, uint64_t step_ns)
{
	const uint64_t early_ns = MIN(analysis->info.interval_ns, step_ns) / 2;

	return !step_ns ||
	       (analysis->account.ledger.cells.at[CELL_ELAPSED] + early_ns) / step_ns >
		       (cells_get(&analysis->row_start, CELL_ELAPSED) + early_ns) / step_ns;
}

static void add_row(struct collector *collector, bool is_last)
{
	struct analysis *analysis = collector->current;
	const struct cells *now = &analysis->account.ledger.cells;
	AUTO_VIEW struct view view = { 0 };

	if (collector->query->by != &interval_table ||
	    cells_get(now, CELL_INTERVALS) == cells_get(&analysis->row_start, CELL_INTERVALS) ||
	    !(is_last || is_row_due(analysis, collector->query->step_ns)))
		return;
	if (view_since(&view, collector, &analysis->row_start))
		intervals_add(&analysis->intervals, &view);
	cells_copy(&analysis->row_start, now);
}

/*
 * A step is checked only when the next sample comes, so a run of one interval is never checked
 * twice.
 */
static void check_step(struct collector *collector, bool is_last)
{
	struct analysis *analysis = collector->current;
	AUTO_VIEW struct view view = { 0 };

	if (!collector->checks_steps ||
	    !(is_last || checks_step_due(&analysis->checks, &analysis->account)))
		return;
	if (view_since(&view, collector, &analysis->checks.step_start))
		checks_step(&analysis->checks, &view);
	cells_copy(&analysis->checks.step_start, &analysis->account.ledger.cells);
}

/* A comparison holds a summary of every run. */
static int count_given(struct collector *collector, const struct analysis *analysis,
		       struct error *err)
{
	collector->given_bytes += run_summary_size(&analysis->account, &analysis->columns);
	if (collector->given_bytes <= MAX_COMPARED_BYTES)
		return 0;
	return error_set(err,
			 "%s: at run %" PRIu64 ", it passes the limit for a comparison: "
			 "%u MiB of values and settings. --run N picks one",
			 analysis->info.label, analysis->run, (unsigned)(MAX_COMPARED_BYTES / MIB));
}

static int finish_run(struct collector *collector, struct error *err)
{
	struct analysis *analysis = collector->current;

	if (analysis && analysis->checks.step_start.len)
		check_step(collector, true);
	if (analysis && analysis->account.samples)
		add_row(collector, true);
	collector->current = NULL;
	if (!analysis || !analysis->account.samples) {
		const bool is_outside = analysis && analysis->info.part.is_empty;

		collector->runs += is_outside;
		if (is_outside &&
		    (!collector->wanted_run || collector->wanted_run == collector->runs))
			collector->outside = analysis->info.part;
		collector->lost_run |= analysis && !collector->current_counted && !is_outside;
		analysis_free(analysis);
		return 0;
	}
	if (sources_finish(&analysis->account, err) < 0) {
		collector->misused = true;
		analysis_free(analysis);
		return -1;
	}
	timeline_mark(&analysis->timeline, &analysis->account, true);
	collector->has_result = true;
	if (collector->on_run && count_given(collector, analysis, err) < 0) {
		analysis_free(analysis);
		return -1;
	}
	if (collector->on_run)
		return collector->on_run(collector, analysis, err);
	collector->kept = analysis;
	return 0;
}

static struct run_info *begin_run(struct sample_sink *sink, enum input_kind kind, const char *label,
				  struct error *err)
{
	struct collector *collector = (struct collector *)sink;
	struct analysis *analysis = collector->current;

	if (analysis && (analysis->info.kind == INPUT_TEXT) != (kind == INPUT_TEXT)) {
		error_format(err,
			     "%s: snapshots and recorded runs cannot be joined, and %s holds the "
			     "other kind",
			     label, analysis->info.label);
		return NULL;
	}
	if (collector->wanted_snapshot && kind != INPUT_TEXT) {
		collector->misused = true;
		error_format(err,
			     "--snapshot is for /proc/schedstat text, and %s holds recorded runs",
			     label);
		return NULL;
	}
	if (analysis && kind == INPUT_TEXT)
		return &analysis->info;
	if (finish_run(collector, err) < 0)
		return NULL;

	analysis = collector->current = xcalloc(1, sizeof(*analysis));
	collector->current_counted = false;
	analysis->info.kind = kind;
	analysis->info.label = xstrdup(label);
	analysis->timeline.policy = collector->timeline;
	account_init(&analysis->account, &analysis->info, &collector->query->hints);
	picked_process_choose(&analysis->picked, (uint32_t)collector->query->threads.pid,
			      collector->query->threads.start_ticks);
	analysis->account.logs_each_thread = collector->logs_each_thread;
	analysis->account.chosen_cgroup = collector->query->threads.cgroup;
	return &analysis->info;
}

static int define_columns(struct collector *collector, struct analysis *analysis, struct error *err)
{
	columns_init(&analysis->columns, &analysis->account);
	vec_for_each(metric, &collector->query->metrics) {
		if (columns_define(&analysis->columns, *metric, err) < 0 &&
		    !collector->skip_unknown_metrics) {
			collector->misused = true;
			return -1;
		}
	}
	return 0;
}

static int take_sample(struct sample_sink *sink, struct sample *sample, struct error *err)
{
	struct collector *collector = (struct collector *)sink;
	struct analysis *analysis = collector->current;

	if (!collector->current_counted)
		analysis->run = ++collector->runs;
	collector->current_counted = true;
	if (collector->wanted_run && analysis->run != collector->wanted_run)
		return 0;
	if (!collector->wanted_run && analysis->run > MAX_RUNS)
		return error_set(err, "%s has more than the limit of %d runs; --run N picks one",
				 analysis->info.label, MAX_RUNS);
	analysis->info.picked_as = collector->wanted_run;
	if (collector->wanted_snapshot && ++collector->snapshots != collector->wanted_snapshot)
		return 0;
	if (collector->kept && collector->kept->info.part.miss_ns < analysis->info.part.miss_ns) {
		if (!collector->kept->next_in_range &&
		    analysis->info.part.start_wall_ns < collector->kept->info.part.to_wall_ns)
			collector->kept->next_in_range = analysis->run;
		return 0;
	}
	analysis_free(collector->kept);
	collector->kept = NULL;

	check_step(collector, false);
	if (analysis->picked.pid)
		picked_process_mark(&analysis->picked, &analysis->info, sample);
	if (sources_book(&analysis->account, sample, err) < 0)
		return -1;
	timeline_mark(&analysis->timeline, &analysis->account, false);
	if (analysis->timeline.forgotten)
		account_forget(&analysis->account, analysis->timeline.marks.at);
	if (analysis->account.samples == 1)
		return define_columns(collector, analysis, err);
	add_row(collector, false);
	return collector->on_interval || collector->finds_peaks ? watch_interval(collector, err)
								: 0;
}

void collector_init(struct collector *collector)
{
	collector->sink = (struct sample_sink){ begin_run, take_sample };
}

static int refuse_range(struct collector *collector, const char *label, struct error *err)
{
	const struct run_part *part = &collector->outside;
	AUTO_BUF struct buf when = { 0 };

	if (part->start_wall_ns) {
		buf_puts(&when, ", from ");
		put_full_time(&when, CLOCK_KIND_WALL,
			      &(struct moment){ .clocks[CLOCK_KIND_WALL] = part->start_wall_ns });
	}
	collector->misused = true;
	return error_set(err, "--from/--to: no time of %s is in that range; its %srun lasts %s%s",
			 label, collector->runs > 1 && !collector->wanted_run ? "last " : "",
			 human_time((double)part->whole_ns).text,
			 when.len ? buf_str(&when) : " and has no wall clock");
}

int collector_finish(struct collector *collector, struct error *err)
{
	AUTO_FREE char *label =
		xstrdup(collector->current ? collector->current->info.label : "the input");

	if (finish_run(collector, err) < 0)
		return -1;
	if (!collector->runs)
		return error_set(err, "%s:1: the recording is cut short before its first sample",
				 label);
	if (collector->wanted_run > collector->runs) {
		collector->misused = true;
		return error_set(err, "--run %" PRIu64 ", but %s has %" PRIu64 " run%s",
				 collector->wanted_run, label, collector->runs,
				 plural(collector->runs));
	}
	if (collector->wanted_snapshot > collector->snapshots) {
		collector->misused = true;
		return error_set(err, "--snapshot %" PRIu64 ", but %s has %" PRIu64 " snapshot%s",
				 collector->wanted_snapshot, label, collector->snapshots,
				 plural(collector->snapshots));
	}
	if (collector->outside.is_cut && !collector->has_result)
		return refuse_range(collector, label, err);
	if (collector->kept)
		collector->kept->runs = collector->runs;
	if (collector->kept && collector->lost_run)
		notes_add(&collector->kept->info.notes, "truncated", NULL,
			  "Another run in the input is cut short before its first sample.");
	return 0;
}

void collector_free(struct collector *collector)
{
	analysis_free(collector->current);
	analysis_free(collector->kept);
	collector->current = collector->kept = NULL;
}
