#include <unistd.h>

#include "schedstats/commands.h"

int cmd_topology(const struct options *options)
{
	AUTO_LOADER struct loader loader = { options, .hierarchy_only = true };
	struct collector settings = collector_for(options);
	struct query query = options->query;
	AUTO_TREES struct trees trees = { 0 };
	struct output output;
	int status;

	query.hierarchy_only = true;
	settings.query = &query;
	trees_init(&trees, &settings);
	status = load_trees(&loader, &trees);
	if (status != EXIT_OK)
		return status;
	output_open(&output, options, STDOUT_FILENO);
	options->format->print_topology(&output.printer, &trees);
	return output_close(&output, EXIT_OK);
}
