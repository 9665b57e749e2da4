#include "schedstats/commands.h"
#include "schedstats/show_diff.h"

int cmd_diff(const struct options *options)
{
	static char *const defaults[] = { DEFAULT_FILE ".old", DEFAULT_FILE };
	struct error err;

	if (check_diff_options(options, &err) < 0)
		return fail(EXIT_USAGE, &err);
	if (options->nr_args == 1)
		return show_diff_within(options, -1, options->args[0]);
	return options->nr_args ? show_diff(options, options->args, options->nr_args)
				: show_diff(options, defaults, ARRAY_SIZE(defaults));
}
