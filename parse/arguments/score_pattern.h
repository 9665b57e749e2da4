/* --score NAME=REGEX: takes a number from a line of a command's output. */
#ifndef PARSE_ARGUMENTS_SCORE_PATTERN_H
#define PARSE_ARGUMENTS_SCORE_PATTERN_H

#include <regex.h>

#include "lib/error.h"
#include "lib/text.h"

struct score_pattern {
	char *name;
	const char *text;
	regex_t regex;
};

struct score_reading {
	enum { SCORE_UNMATCHED, SCORE_FOUND, SCORE_UNCLEAR } state;
	double value;
	char text[64]; /* what was matched, if it is unclear */
};

/* `definition` must outlive it. There is nothing to free after an error. */
int score_pattern_compile(struct score_pattern *pattern, const char *definition, struct error *err);
void score_pattern_free(struct score_pattern *pattern);

/* Leaves the reading as it is if the line does not match. */
void score_pattern_apply(const struct score_pattern *pattern, const char *line,
			 struct score_reading *reading);

#endif
