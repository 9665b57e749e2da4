#include <unistd.h>

#include "schedstats/commands.h"
#include "schedstats/ignored_options.h"
#include "schedstats/show_report.h"

int cmd_report(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options };
	AUTO_COLLECTOR struct collector collector = collector_for(options);
	int status = check_fail_on(options);
	struct error err;

	if (status == EXIT_OK && refuse_ignored_options(options, &err) < 0)
		return fail(EXIT_USAGE, &err);
	collector.checks_steps = true;
	if (status == EXIT_OK)
		status = load_inputs(&loader, &collector);
	return status != EXIT_OK ? status : show_report(options, &collector, STDOUT_FILENO);
}
