#include <unistd.h>

#include "report/report.h"
#include "schedstats/commands.h"

/* The other notes are about counts, and none are shown here. */
static bool is_about_shape(const struct note *note, bool json)
{
	static const char *const codes[] = { "names-guessed", "vendor-layout", "truncated",
					     "skipped-lines", "several-runs",  "cpu-added",
					     "cpu-removed" };

	array_for_each(code, codes)
		if (streq(note->code, *code))
			return true;
	return json && streq(note->code, "no-domains");
}

int cmd_topology(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);
	AUTO_VIEW struct view view = { 0 };
	int status = options->nr_args ? load_inputs(&loader, &collector)
				      : load_live(&loader, &collector);
	struct report report = { .view = &view };
	struct notes notes = { 0 };
	struct output output;

	if (status == EXIT_OK)
		status = load_view(&collector, &view);
	if (status != EXIT_OK)
		return status;
	report.analysis = collector.kept;
	analysis_notes(collector.kept, &view, &notes);
	vec_for_each(note, &notes)
		if (is_about_shape(note, options->query.json))
			notes_copy(&report.notes, note);
	output_open(&output, options, STDOUT_FILENO);
	(options->query.json ? print_topology_json : print_topology)(&output.printer, &report);
	notes_free(&notes);
	report_close(&report);
	return output_close(&output, EXIT_OK);
}
