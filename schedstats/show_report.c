#include "schedstats/show_report.h"

#include "schedstats/output.h"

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
