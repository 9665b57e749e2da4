#include "tests/fuzz/harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/fd.h"
#include "parse/arguments/time_range.h"
#include "parse/input.h"
#include "report/compare/bench.h"
#include "report/compare/compare.h"
#include "report/compare/thresholds.h"
#include "report/compare/variants.h"
#include "report/format/export/perfetto.h"
#include "report/format/export/prometheus.h"
#include "report/format/format.h"
#include "report/format/formats.h"
#include "report/tables/kinds.h"
#include "report/tables/rows/intervals.h"

#define SUMMARY_LINES 60
/* Rows for thousands of absent CPUs, or a test of many runs, would only slow the search. */
#define MOST_CPUS 64
#define MOST_RUNS 4

struct trial {
	struct span_table spans;
	struct sample sample;
	struct query query;
	struct printer printer;
	struct perfetto perfetto;
	struct comparison comparison;
	const struct time_range *range;
};

static int feed(struct trial *trial, struct substr bytes, struct sample_sink *sink)
{
	const struct reader reader = { sink,
				       &trial->spans,
				       &trial->sample,
				       .hierarchy_only = trial->query.hierarchy_only,
				       .range = trial->range,
				       .hz = trial->query.hints.hz };
	AUTO_FD int fd = memfd_create("input", 0);
	struct error err;

	if (fd_write_all(fd, bytes.at, bytes.len) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		abort();
	return input_read(fd, "input", &reader, &err);
}

static int read_bytes(struct trial *trial, struct substr bytes, struct collector *collector)
{
	struct error err;

	collector->query = &trial->query;
	collector->context = trial;
	collector_init(collector);
	return feed(trial, bytes, &collector->sink) < 0 ? -1 : collector_finish(collector, &err);
}

static void show_trees(struct trial *trial, struct substr bytes)
{
	struct collector settings = { .query = &trial->query };
	AUTO_TREES struct trees trees = { 0 };
	struct error err;

	trial->query = (struct query){ .hierarchy_only = true };
	collector_init(&settings);
	trees_init(&trees, &settings);
	if (feed(trial, bytes, &trees.sink) < 0 || trees_end_input(&trees, &err) < 0 ||
	    trees_finish(&trees, true, &err) < 0 || trees.latest->view.cpus.len > MOST_CPUS)
		return;
	list_for_each(format, formats)
		if (format->print_topology)
			format->print_topology(&trial->printer, &trees);
}

static int add_to_trace(struct collector *collector, const struct analysis *analysis,
			const struct view *view, struct error *err)
{
	(void)err;
	if (analysis->account.timed && view->cpus.len <= MOST_CPUS)
		perfetto_add_interval(&((struct trial *)collector->context)->perfetto, view);
	return 0;
}

static void print_every_form(struct trial *trial, const struct analysis *analysis)
{
	AUTO_VIEW struct view view = { 0 };
	const size_t lines_before = printer_lines(&trial->printer);
	struct report report;
	struct error err;

	trial->query.by = NULL;
	if (analysis_view(analysis, &trial->query, &view, &err) < 0)
		return;
	report_open(&report, analysis, &view);
	text_format.print_report(&trial->printer, &report);
	if (printer_lines(&trial->printer) - lines_before > SUMMARY_LINES)
		abort();
	if (view.cpus.len <= MOST_CPUS) {
		markdown_format.print_report(&trial->printer, &report);
		html_format.print_report(&trial->printer, &report);
		print_prometheus(&trial->printer, &view);
		list_for_each(kind, table_kinds) {
			trial->query.by = kind;
			list_for_each(format, formats)
				if (format->detail != DETAIL_EVERYTHING || !kind->in_every_report)
					format->print_report(&trial->printer, &report);
		}
		trial->query.by = NULL;
		trial->query.all = true;
		text_format.print_report(&trial->printer, &report);
	}
	report_close(&report);
}

static void report_and_export(struct trial *trial, struct substr bytes)
{
	struct collector collector = { .checks_steps = true,
				       .finds_peaks = true,
				       .on_interval = add_to_trace };

	trial->query = (struct query){ &interval_table, .detail = DETAIL_EVERYTHING };
	trial->query.hints.hz = bytes.len % 2 ? 250 : 0;
	if (read_bytes(trial, bytes, &collector) == 0)
		print_every_form(trial, collector.kept);
	perfetto_finish(&trial->perfetto);
	collector_free(&collector);
}

static void report_a_part(struct trial *trial, struct substr bytes)
{
	static const struct time_range ranges[] = {
		{ .from = { TIME_FROM_END, NS_PER_SECOND } },
		{ { TIME_FROM_START, NS_PER_SECOND }, { TIME_FROM_START, 2 * NS_PER_SECOND } },
		{ .to = { TIME_OF_DAY, NS_PER_SECOND } },
	};
	struct collector collector = { .checks_steps = true };

	trial->query = (struct query){ .detail = DETAIL_EVERYTHING, .hints.hz = 250 };
	trial->range = &ranges[bytes.len % ARRAY_SIZE(ranges)];
	if (read_bytes(trial, bytes, &collector) == 0)
		print_every_form(trial, collector.kept);
	trial->range = NULL;
	collector_free(&collector);
}

static int add_to_last_side(struct collector *collector, struct analysis *analysis,
			    struct error *unused)
{
	struct trial *trial = collector->context;
	struct compared_side *side = vec_last(&trial->comparison.sides);
	AUTO_VIEW struct view view = { 0 };
	struct error err;

	if (side->runs.len < MOST_RUNS && analysis_view(analysis, &trial->query, &view, &err) == 0)
		analysis_summarise(&view, vec_add(&side->runs));
	analysis_free(analysis);
	(void)unused;
	return 0;
}

static bool add_side(struct trial *trial, struct substr bytes)
{
	struct collector collector = { .on_run = add_to_last_side };
	const size_t place = trial->comparison.sides.len;

	*vec_add(&trial->comparison.sides) = (struct compared_side){ xstrdup("side"), place };
	read_bytes(trial, bytes, &collector);
	collector_free(&collector);
	return vec_last(&trial->comparison.sides)->runs.len;
}

static void tabulate(struct trial *trial, struct substr bytes)
{
	const struct strings no_thresholds = { 0 };
	struct bench_table table = { &trial->query, &no_thresholds };
	struct error err;

	trial->query = (struct query){ 0 };
	add_side(trial, bytes);
	table.inputs = trial->comparison.sides;
	trial->comparison.sides = (struct compared_sides){ 0 };
	if (inputs_suit_bench_table(&table.inputs) && bench_table_lay_out(&table, &err) == 0 &&
	    bench_table_make(&table, &err) == 0)
		list_for_each(format, formats)
			format_bench(format, &trial->printer, &table);
	bench_table_free(&table);
}

/* Against another machine, which has other levels and fields; and against itself. */
static void compare(struct trial *trial, struct substr bytes)
{
	static const char other[] = "version 15\ntimestamp 1\ncpu0 0 0 1 1 1 1 1 1 1\n"
				    "version 15\ntimestamp 9\ncpu0 0 0 9 2 2 2 2 2 2\n";
	struct error err;

	trial->query = (struct query){ .all = bytes.len % 2 };
	trial->comparison.query = &trial->query;
	if (!add_side(trial, bytes) || !add_side(trial, substr_of(other)) ||
	    !add_side(trial, bytes))
		return;
	trial->query.sort = "-change";
	if (sides_split(&trial->comparison.sides, &err) < 0 ||
	    comparison_add_thresholds(&trial->comparison, "run_delay>1%", &err) < 0 ||
	    comparison_make(&trial->comparison, &err) < 0)
		return;
	list_for_each(format, formats)
		format_diff(format, &trial->printer, &trial->comparison);
}

void read_and_report(struct substr bytes)
{
	struct trial trial = { 0 };

	report_and_export(&trial, bytes);
	report_a_part(&trial, bytes);
	show_trees(&trial, bytes);
	tabulate(&trial, bytes);
	compare(&trial, bytes);
	if (memchr(buf_str(&trial.printer.buf), '\033', trial.printer.buf.len))
		abort();
	comparison_free(&trial.comparison);
	perfetto_free(&trial.perfetto);
	printer_free(&trial.printer);
	sample_free(&trial.sample);
	span_table_free(&trial.spans);
}
