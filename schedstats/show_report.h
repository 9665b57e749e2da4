/* What `report`, `record` and `diff` share. */
#ifndef SCHEDSTATS_SHOW_REPORT_H
#define SCHEDSTATS_SHOW_REPORT_H

#include "schedstats/load.h"

/* Prints the report of the collector's run on a descriptor, and gives the exit status. */
int show_report(const struct options *options, const struct collector *collector, int fd);

#endif
