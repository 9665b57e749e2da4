/* One line of saved or pasted text: what surrounds it removed, and what kind of line it is. */
#ifndef PARSE_TIDY_H
#define PARSE_TIDY_H

#include "lib/text.h"

enum line_kind {
	LINE_BLANK,
	LINE_VERSION,
	LINE_TIMESTAMP,
	LINE_CPU,
	LINE_DOMAIN,
	LINE_NUMBERS,	/* the rest of a wrapped line, or a date */
	LINE_ELLIPSIS,	/* something was left out here */
	LINE_PROC_STAT, /* the first line of that file, whose others look like ours */
	LINE_VENDOR,	/* a word and counters, such as Android's "eas" */
	LINE_PROSE,
};

/* Start with a zeroed one. */
struct tidier {
	struct buf line;
	const char
		*dangling; /* a keyword that ended the line before, whose number may start this */
};

/* Gives the line's words with one space between them, without quoting or terminal codes. */
struct substr tidy_line(struct tidier *tidier, struct substr line);
/* Takes the first line off a tidy one in which a mailer or `cat` has joined several. */
struct substr tidy_split(struct substr *line);
enum line_kind tidy_kind(struct substr line);
/* The "version N" that ends a line, as after a prompt; empty if there is none. */
struct substr tidy_trailing_version(struct substr line);

#endif
