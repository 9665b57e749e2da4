#include <unistd.h>

#include "schedstats/commands.h"

/* The other notes are about counts, and none are shown here. The tree itself shows "no-domains". */
static bool is_about_hierarchy(const struct note *note, const struct format *format)
{
	static const char *const codes[] = { "names-guessed", "vendor-layout", "truncated",
					     "skipped-lines", "several-runs",  "cpu-added",
					     "cpu-removed" };

	array_for_each(code, codes)
		if (streq(note->code, *code))
			return true;
	return format->for_programs && streq(note->code, "no-domains");
}

int cmd_topology(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);
	AUTO_VIEW struct view view = { 0 };
	struct query query = options->query;
	struct report report = { .view = &view };
	struct notes notes = { 0 };
	struct output output;
	int status;

	query.hierarchy_only = true;
	collector.query = &query;
	status = options->nr_args ? load_inputs(&loader, &collector)
				  : load_live(&loader, &collector);
	if (status == EXIT_OK)
		status = load_view(&collector, &view);
	if (status != EXIT_OK)
		return status;
	report.analysis = collector.kept;
	analysis_notes(collector.kept, &view, &notes);
	vec_for_each(note, &notes)
		if (is_about_hierarchy(note, options->format))
			notes_copy(&report.notes, note);
	output_open(&output, options, STDOUT_FILENO);
	options->format->print_topology(&output.printer, &report);
	notes_free(&notes);
	report_close(&report);
	return output_close(&output, EXIT_OK);
}
