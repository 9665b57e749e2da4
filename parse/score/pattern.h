/*
 * The regular expression of a --score. TRE matches it, in time linear in the line; glibc's
 * regexec() would start again at each character.
 */
#ifndef PARSE_SCORE_PATTERN_H
#define PARSE_SCORE_PATTERN_H

#include <tre/tre.h>

#include "lib/text.h"

struct pattern {
	regex_t regex;
	struct substr text;
	/* The part of `text` that is to match the number: the first group, or else the last set of
	 * characters. It is empty if there is neither. */
	struct substr number;
};

/* Where the text of a pattern has this escape outside brackets, or NULL. */
const char *pattern_find_escape(struct substr text, const char *escape);

/* `text` must outlive it. There is nothing to free after an error. */
int pattern_compile(struct pattern *pattern, struct substr text, struct error *err);
bool pattern_has_several_groups(const struct pattern *pattern);
void pattern_free(struct pattern *pattern);

/* Gives what the first group that took part matched, or the whole match if there is no group.
 * Blanks around it are left out. */
bool pattern_match(const struct pattern *pattern, struct substr line, struct substr *group);

#endif
