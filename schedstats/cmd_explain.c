#include <unistd.h>

#include "report/format/text/manual.h"
#include "schedstats/commands.h"

int cmd_explain(const struct options *options)
{
	struct output output;
	struct error err;
	int status = EXIT_OK;

	if (!options->nr_args) {
		complain("explain takes a field, such as run_delay, or a code, such as "
			 "waiting-beside-idle");
		return EXIT_USAGE;
	}
	output_open(&output, options, STDOUT_FILENO);
	for (size_t i = 0; i < options->nr_args; i++) {
		if (i)
			print_newline(&output.printer);
		if (print_explanation(&output.printer, options->args[i], &err) < 0)
			status = fail(EXIT_USAGE, &err);
	}
	return output_close(&output, status);
}
