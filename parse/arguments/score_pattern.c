#include "parse/arguments/score_pattern.h"

#include <ctype.h>
#include <stdio.h>

#include "parse/arguments/written_number.h"

/* POSIX has no \d, and no escapes within brackets. It would take them as letters. */
static void put_as_posix(struct buf *out, const char *text)
{
	const char *first_in_brackets = NULL;

	for (const char *at = text; *at; at++) {
		const char *class_end =
			first_in_brackets && !strncmp(at, "[:", 2) ? strstr(at, ":]") : NULL;

		if (!strncmp(at, "\\d", 2) || (first_in_brackets && !strncmp(at, "\\s", 2))) {
			at++;
			buf_puts(out, *at == 's'	  ? "[:space:]"
				      : first_in_brackets ? "0-9"
							  : "[0-9]");
		} else if (class_end || (!first_in_brackets && *at == '\\' && at[1])) {
			const char *last = class_end ? class_end + 1 : at + 1;

			buf_add(out, at, (size_t)(last + 1 - at));
			at = last;
		} else {
			if (!first_in_brackets && *at == '[')
				first_in_brackets = at + 1 + (at[1] == '^');
			else if (first_in_brackets && *at == ']' && at > first_in_brackets)
				first_in_brackets = NULL;
			buf_putc(out, *at);
		}
	}
}

int score_pattern_compile(struct score_pattern *pattern, const char *definition, struct error *err)
{
	struct substr rest = substr_of(definition);
	const struct substr name = substr_cut(&rest, '=');
	AUTO_BUF struct buf posix = { 0 };
	char why[128];
	int failure;

	if (!rest.len || !substr_is_name(name))
		return error_set(err, "--score takes NAME=REGEX, where NAME is a word: not '%s'",
				 definition);
	put_as_posix(&posix, rest.at);
	failure = regcomp(&pattern->regex, buf_str(&posix), REG_EXTENDED);
	if (failure) {
		regerror(failure, &pattern->regex, why, sizeof(why));
		return error_set(err, "--score %s: %s; it takes a POSIX extended expression",
				 definition, why);
	}
	pattern->name = substr_dup(name);
	pattern->text = rest.at;
	return 0;
}

void score_pattern_free(struct score_pattern *pattern)
{
	regfree(&pattern->regex);
	free(pattern->name);
}

static const char *end_of(struct substr text)
{
	return text.at + text.len;
}

/* Gives the one number of the text that lies at least partly in `wanted`; or an empty one. */
static struct substr only_number(struct substr text, struct substr wanted, bool skip_in_words)
{
	const char *const first = text.at;
	struct substr found = { wanted.at, 0 };

	for (struct substr number;
	     (number = written_number_find(text)).len && number.at < end_of(wanted);) {
		text = substr_from(text, (size_t)(end_of(number) - text.at));
		if (end_of(number) <= wanted.at ||
		    (skip_in_words && number.at > first && isalpha((uint8_t)number.at[-1])))
			continue;
		if (found.len)
			return (struct substr){ wanted.at, 0 };
		found = number;
	}
	return found;
}

/*
 * '([0-9.]+) ops' matches only the end of "1,234.5 ops". So where nothing of the pattern lies
 * beyond the group, the number may go on past it.
 */
void score_pattern_apply(const struct score_pattern *pattern, const char *line,
			 struct score_reading *reading)
{
	const bool has_group = pattern->regex.re_nsub;
	regmatch_t matches[2], group;
	struct substr wanted, around, number;
	bool has_decimal_comma;

	if (regexec(&pattern->regex, line, ARRAY_SIZE(matches), matches, 0) ||
	    matches[has_group].rm_so < 0)
		return;
	group = matches[has_group];
	wanted = (struct substr){ line + group.rm_so, (size_t)(group.rm_eo - group.rm_so) };
	around.at = group.rm_so == matches[0].rm_so ? line : wanted.at;
	around.len = group.rm_eo == matches[0].rm_eo ? strlen(around.at)
						     : (size_t)(end_of(wanted) - around.at);
	number = only_number(around, wanted, !has_group);
	/* A comma outside the group could as well part two numbers. */
	if (number.len && written_number_parse(number, &reading->value, &has_decimal_comma) &&
	    (!has_decimal_comma || memchr(wanted.at, ',', wanted.len))) {
		reading->state = SCORE_FOUND;
		return;
	}
	reading->state = SCORE_UNCLEAR;
	snprintf(reading->text, sizeof(reading->text), "%.*s",
		 SUBSTR_ARG(number.len ? number : wanted));
}
