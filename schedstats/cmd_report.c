#include <unistd.h>

#include "report/report.h"
#include "schedstats/commands.h"

int show_report(const struct options *options, const struct collector *collector, int fd)
{
	AUTO_VIEW struct view view = { 0 };
	const int status = load_view(collector, &view);
	struct report report;
	struct output output;

	if (status != EXIT_OK)
		return status;
	report_open(&report, collector->kept, &view);
	output_open(&output, options, fd);
	report_print(&output.printer, &report);
	/* CSV has no place for them, and they must not go unsaid. */
	for (size_t i = 0; options->query.csv && i < report.notes.len; i++)
		complain("note: %s", report.notes.at[i].message);
	report_close(&report);
	return output_close(&output, EXIT_OK);
}

int cmd_report(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);
	int status;

	collector.find_bursts = true;
	status = load_inputs(&loader, &collector);
	return status != EXIT_OK ? status : show_report(options, &collector, STDOUT_FILENO);
}
