/* --score NAME=REGEX: takes a number from a command's output. */
#ifndef PARSE_SCORE_READING_H
#define PARSE_SCORE_READING_H

#include "parse/run.h"
#include "parse/score/pattern.h"

struct score_rule {
	char *name;
	const char *text; /* all that follows "NAME=" */
	struct pattern pattern;
	bool has_heading; /* the text is HEADING\nPATTERN */
	struct pattern heading;
};

/* `definition` must outlive it. There is nothing to free after an error. */
int score_rule_compile(struct score_rule *rule, const char *definition, struct error *err);
void score_rule_free(struct score_rule *rule);

/*
 * Fills in the score from the last line that matches. It stays not found if there is none; the
 * error is about what such a line has. `mark` is the decimal mark.
 */
int score_rule_read(const struct score_rule *rule, struct substr output, const char *mark,
		    struct score *score, struct error *err);

static inline bool ends_line(char c)
{
	return c == '\n' || c == '\r' || !c;
}

#endif
