/* Stands in for the browser's two commands in a build without ncurses. */
#include "schedstats/commands.h"

int cmd_browse(const struct options *options)
{
	(void)options;
	complain("this schedstats was built without ncurses; 'schedstats report' shows the same "
		 "tables");
	return EXIT_FAILED;
}

int cmd_top(const struct options *options)
{
	return cmd_browse(options);
}
