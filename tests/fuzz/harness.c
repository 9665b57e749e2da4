#include "tests/fuzz/harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/input.h"
#include "report/format/prometheus.h"
#include "report/report.h"

static void print_every_form(const struct analysis *analysis, const struct query *query)
{
	AUTO_VIEW struct view view = { 0 };
	AUTO_PRINTER struct printer printer = { 0 };
	struct report report;
	struct error err;

	if (analysis_view(analysis, query, &view, &err) < 0)
		return;
	report_open(&report, analysis, &view);
	print_summary(&printer, &report);
	if (printer_lines(&printer) > 60)
		abort();
	/* Rows for thousands of absent CPUs would only slow the search. */
	if (view.cpus.len <= 64) {
		print_all(&printer, &report);
		print_json(&printer, &report);
		print_csv(&printer, &report);
		print_by(&printer, &report, BY_THREAD);
		print_prometheus(&printer, &view);
	}
	if (memchr(buf_str(&printer.buf), '\033', printer.buf.len))
		abort();
	report_close(&report);
}

void read_and_report(struct substr bytes)
{
	const struct query query = { BY_TIME };
	struct collector collector = { .query = &query, .find_bursts = true };
	struct span_table spans = { 0 };
	struct sample sample = { 0 };
	AUTO_FD int fd = memfd_create("input", 0);
	struct error err;

	collector_init(&collector);
	if (fd_write_all(fd, bytes.at, bytes.len) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		abort();
	if (input_read(fd, "input", &(struct reader){ &collector.sink, &spans, &sample }, &err) ==
		    0 &&
	    collector_finish(&collector, &err) == 0)
		print_every_form(collector.kept, &query);
	collector_free(&collector);
	sample_free(&sample);
	span_table_free(&spans);
}
