/* What `cat -n`, `grep -H`, a log or pdsh puts before each line. The lines here are tidy ones. */
#ifndef PARSE_PASTED_LINE_PREFIX_H
#define PARSE_PASTED_LINE_PREFIX_H

#include "lib/text.h"

/* The length of the prefix before a line of /proc/schedstat or /proc/stat; 0 if there is none. */
size_t line_prefix_length(struct substr line);
/*
 * A hash of the names in a prefix, which leaves out its times and line numbers. It is 0 if there
 * are none, or if the prefix is a file's name, which says nothing of the machine.
 */
uint64_t line_prefix_host(struct substr prefix);

#endif
