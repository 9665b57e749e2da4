/* Loads runs to compare, and prints the result. These print any error, and give an exit status. */
#ifndef SCHEDSTATS_SHOW_DIFF_H
#define SCHEDSTATS_SHOW_DIFF_H

#include "schedstats/options.h"

/* The options' inputs as sides; or, if each is one snapshot, the report of them all. */
int show_diff(const struct options *options, char *const *paths, size_t count);
/* Compares the runs of one recording: `name`, or if `fd` is not -1, what that holds. */
int show_diff_within(const struct options *options, int fd, const char *name);

/* What can be checked of the options before there are any runs. */
int check_diff_options(const struct options *options, struct error *err);

#endif
