#include <sys/stat.h>
#include <unistd.h>

#include "report/format/export/perfetto.h"
#include "report/format/export/prometheus.h"
#include "report/sources/schedstat/book.h"
#include "schedstats/capture/outfile.h"
#include "schedstats/commands.h"
#include "schedstats/export_recording.h"

struct trace {
	struct perfetto perfetto;
	uint64_t run;
};

static int add_interval(struct collector *collector, const struct analysis *analysis,
			const struct view *view, struct error *err)
{
	struct trace *trace = collector->context;

	if (!analysis->account.timed)
		return error_set(err, "%s has no clock, and a timeline needs one: give --hz",
				 analysis->info.label);
	if (trace->run != analysis->run)
		perfetto_free(&trace->perfetto);
	trace->run = analysis->run;
	perfetto_add_interval(&trace->perfetto, view);
	return 0;
}

/* An export has no place for notes, so those that say what was exported go to standard error. */
static void tell_notes(const struct analysis *analysis, const struct view *view)
{
	struct notes notes = { 0 };

	analysis_notes(analysis, view, &notes);
	vec_for_each(note, &notes)
		if (streq(note->code, "several-runs") || streq(note->code, "truncated") ||
		    streq(note->code, "bad-lines") || streq(note->code, "names-guessed"))
			complain("note: %s", note->message);
	notes_free(&notes);
}

/* Nothing is written until it is whole: the input may yet turn out bad, or have a later run. */
static int make_export(const struct options *options, struct spool *out)
{
	const bool is_trace = options->export_format == FORMAT_PERFETTO;
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);
	AUTO_PRINTER struct printer printer = { 0 };
	AUTO_VIEW struct view view = { 0 };
	struct trace trace = { 0 };
	int status;

	collector.on_interval = is_trace ? add_interval : NULL;
	collector.context = &trace;
	status = is_trace || options->nr_args ? load_inputs(&loader, &collector)
					      : load_live(&loader, &collector);
	if (status == EXIT_OK)
		status = load_view(&collector, &view);
	if (status == EXIT_OK && is_trace && trace.run != collector.kept->run) {
		complain("%s has one sample, and a timeline needs two", collector.kept->info.label);
		status = EXIT_FAILED;
	}
	if (status == EXIT_OK && !is_trace && schedstat_state(view.account)->absent) {
		complain("%s was recorded without /proc/schedstat, so it has no counters for "
			 "Prometheus",
			 collector.kept->info.label);
		status = EXIT_FAILED;
	}
	if (status == EXIT_OK) {
		tell_notes(collector.kept, &view);
		if (is_trace) {
			perfetto_finish(&trace.perfetto);
			*out = trace.perfetto.trace;
			trace.perfetto.trace = (struct spool){ 0 };
		} else {
			print_prometheus(&printer, &view);
			spool_add(out, printer.buf.at, printer.buf.len);
		}
	}
	perfetto_free(&trace.perfetto);
	return status;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool changes_view(const struct options *options)
{
	const struct query *query = &options->query;

	return query->fields || query->metrics.len || query->level || !cpuset_empty(&query->cpus) ||
	       query->hints.names.len || query->hints.hz;
}

static const char *misuse(const struct options *options)
{
	const bool is_to_terminal =
		(!options->output || streq(options->output, "-")) && isatty(STDOUT_FILENO);
	bool overwrites =
		options->output && !options->nr_args && is_same_file(options->output, DEFAULT_FILE);

	for (size_t i = 0; options->output && i < options->nr_args; i++)
		overwrites |= is_same_file(options->output, options->args[i]);
	if (!options->export_format)
		return "export needs --format perfetto, prometheus or recording";
	if (options->redact && options->export_format != FORMAT_RECORDING)
		return "--redact is for --format recording; export or report that copy";
	if (options->export_format == FORMAT_RECORDING && changes_view(options))
		return "a copy has all that was recorded: only --run, --from and --to cut it";
	if (options->export_format == FORMAT_RECORDING && is_to_terminal)
		return "a recording is binary: give -o FILE, or redirect it";
	if (options->export_format == FORMAT_PERFETTO && is_to_terminal)
		return "a trace is binary: give -o FILE, or redirect it";
	if (options->export_format == FORMAT_PROMETHEUS &&
	    (options->query.fields || options->query.metrics.len))
		return "Prometheus gets the raw counters: choose and derive in its queries, not "
		       "with --fields or --metric";
	if (options->export_format == FORMAT_PROMETHEUS && options->range.from.kind)
		return "Prometheus gets one sample: --to picks it, and not --from";
	return overwrites ? "-o names an input, which would be lost" : NULL;
}

/* The file is replaced in one step, so that a collector never reads half of it. */
static int write_file(const struct options *options, const struct spool *pieces)
{
	AUTO_SPOOL_READER struct spool_reader reader = { pieces };
	/* The counters are for node_exporter, which is another user. The rest names tasks. */
	const enum outfile_mode mode =
		options->export_format == FORMAT_PROMETHEUS ? OUTFILE_PUBLISH : OUTFILE_REPLACE;
	struct outfile file;
	struct error err, late;
	bool written = outfile_open(&file, options->output, mode, &err) == 0;

	for (uint64_t i = 0; written && i < pieces->len; i++)
		written = outfile_write(&file, spool_read(&reader, i), &err) == 0;
	written = written && outfile_commit(&file, &err) == 0;
	if (outfile_close(&file, &late) < 0 && written)
		return fail(EXIT_FAILED, &late);
	return written ? EXIT_OK : fail(EXIT_FAILED, &err);
}

static int write_stdout(const struct options *options, const struct spool *pieces)
{
	AUTO_SPOOL_READER struct spool_reader reader = { pieces };
	struct output output;

	output_open(&output, options, STDOUT_FILENO);
	for (uint64_t i = 0; i < pieces->len && !output.error; i++)
		print_bytes(&output.printer, spool_read(&reader, i));
	return output_close(&output, EXIT_OK);
}

int cmd_export(const struct options *options)
{
	struct spool pieces = { 0 };
	int status;

	if (misuse(options)) {
		complain("%s", misuse(options));
		return EXIT_USAGE;
	}
	status = options->export_format == FORMAT_RECORDING ? export_recording(options, &pieces)
							    : make_export(options, &pieces);
	if (status == EXIT_OK)
		status = options->output ? write_file(options, &pieces)
					 : write_stdout(options, &pieces);
	spool_free(&pieces);
	return status;
}
