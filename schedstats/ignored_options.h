/* An option that would change nothing is refused, or the output would pass for its effect. */
#ifndef SCHEDSTATS_IGNORED_OPTIONS_H
#define SCHEDSTATS_IGNORED_OPTIONS_H

#include "schedstats/options.h"

/* For the report on one run. */
int refuse_ignored_options(const struct options *options, struct error *err);

#endif
