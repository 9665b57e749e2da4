/* Standard output and standard error: style, the pager, and failures to write. */
#ifndef SCHEDSTATS_OUTPUT_H
#define SCHEDSTATS_OUTPUT_H

#include <stdio.h>

#include "schedstats/options.h"

enum exit_status {
	EXIT_OK = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_THRESHOLD = 3,
	EXIT_RECORDER = 125,
};

struct output {
	struct printer printer;
	int fd;
	size_t screen_lines; /* longer output than this is paged; 0 once that is settled */
	FILE *pager;
	int error; /* the first from a write */
};

bool use_color(const struct options *options, int fd);
bool use_ascii(const struct options *options);

void output_open(struct output *output, const struct options *options, int fd);
/* Gives `status`, or EXIT_FAILED if the output was lost. A closed pipe is no failure. */
int output_close(struct output *output, int status);

/* Prints "schedstats: ..." on standard error, made safe for the terminal. */
void complain(const char *format, ...) PRINTF(1);
/* Complains, and gives the status. */
int fail(int status, const struct error *err);

#endif
