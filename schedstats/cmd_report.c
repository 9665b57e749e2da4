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
	options->format->print_report(&output.printer, &report);

	for (size_t i = 0; options->format->lacks_notes && i < report.notes.len; i++)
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
