/* One function for each command. Each gives the exit status. */
#ifndef SCHEDSTATS_COMMANDS_H
#define SCHEDSTATS_COMMANDS_H

#include "schedstats/load.h"
#include "schedstats/output.h"

int cmd_record(const struct options *options);
int cmd_report(const struct options *options);
int cmd_diff(const struct options *options);
int cmd_bench(const struct options *options);
int cmd_browse(const struct options *options);
int cmd_top(const struct options *options);
int cmd_topology(const struct options *options);
int cmd_export(const struct options *options);
int cmd_list(const struct options *options);
int cmd_explain(const struct options *options);

#endif
