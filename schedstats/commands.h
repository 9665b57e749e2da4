/* One function for each command. Each gives the exit status. */
#ifndef SCHEDSTATS_COMMANDS_H
#define SCHEDSTATS_COMMANDS_H

#include "schedstats/load.h"
#include "schedstats/output.h"

int cmd_record(const struct options *options);
int cmd_report(const struct options *options);
int cmd_diff(const struct options *options);
int cmd_browse(const struct options *options);
int cmd_top(const struct options *options);
int cmd_topology(const struct options *options);
int cmd_export(const struct options *options);
int cmd_list(const struct options *options);
int cmd_explain(const struct options *options);

/* Prints the report of the collector's run on a descriptor. */
int show_report(const struct options *options, const struct collector *collector, int fd);

/* Fills in the rest of the setup, and runs it. Closes the machine, if any, before a signal ends us.
 */
struct tui_setup;
int run_browser(const struct options *options, struct tui_setup *setup, struct machine *machine);

#endif
