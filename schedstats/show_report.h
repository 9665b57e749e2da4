/* What `report`, `record` and `diff` share. */
#ifndef SCHEDSTATS_SHOW_REPORT_H
#define SCHEDSTATS_SHOW_REPORT_H

#include "schedstats/load.h"

/* Prints the report of the collector's run on a descriptor, and gives the exit status. */
int show_report(const struct options *options, const struct collector *collector, int fd);
/* For `report`: gives EXIT_USAGE, and says why, if --fail-on names what is no finding. */
int check_fail_on(const struct options *options);

/* A rule's code, or "any". `what` is for the message. */
int check_finding_code(struct substr word, const char *what, struct error *err);

#endif
