/* One line of saved or pasted text: what surrounds it removed, and what kind of line it is. */
#ifndef PARSE_PASTED_TIDY_H
#define PARSE_PASTED_TIDY_H

#include "lib/text.h"

/* A line with fewer numbers after its label may be part of a listing or of a sentence. */
#define FEWEST_RECORD_NUMBERS 5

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
/* True if the text starts as a line of /proc/schedstat does, or as /proc/stat's first. */
bool tidy_starts_line(struct substr text);
/* Drops a remark or a tag that follows a whole line, such as "<-- this one" or "</pre>". */
struct substr tidy_without_remark(struct substr line);
/* True for a line that only the reports of `perf sched stats` have. */
bool tidy_is_perf_report(struct substr line);
/* The "version N" that ends a line, as after a prompt; empty if there is none. */
struct substr tidy_trailing_version(struct substr line);

#endif
