#include "parse/score/reading.h"

#include <ctype.h>
#include <stdio.h>

#include "lib/shell.h"
#include "parse/score/edges.h"
#include "parse/score/number.h"

#define AFTER_HEADING "\\n"
/* How much of the line a message quotes on each side of the group. */
#define CONTEXT_BYTES 16

/* The line that gives the score. */
struct match {
	const struct score_rule *rule;
	const char *mark;
	struct substr line, group;
};

int score_rule_compile(struct score_rule *rule, const char *definition, struct error *err)
{
	struct substr rest = substr_of(definition);
	const struct substr name = substr_cut(&rest, '=');
	const char *heading_end = pattern_find_escape(rest, AFTER_HEADING);

	if (!rest.len || !substr_is_name(name))
		return error_set(err, "--score takes NAME=REGEX, where NAME is a word: not '%.*s'",
				 SUBSTR_ARG(substr_of(definition)));
	*rule = (struct score_rule){ .text = rest.at, .has_heading = heading_end };
	if (pattern_compile(&rule->pattern,
			    heading_end ? substr_of(heading_end + strlen(AFTER_HEADING)) : rest,
			    err) < 0)
		return error_wrap(err, "--score %.*s", SUBSTR_ARG(name));
	if (heading_end &&
	    pattern_compile(&rule->heading,
			    (struct substr){ rest.at, (size_t)(heading_end - rest.at) }, err) < 0) {
		pattern_free(&rule->pattern);
		return error_wrap(err, "--score %.*s", SUBSTR_ARG(name));
	}
	rule->name = substr_dup(name);
	return 0;
}

void score_rule_free(struct score_rule *rule)
{
	pattern_free(&rule->pattern);
	if (rule->has_heading)
		pattern_free(&rule->heading);
	free(rule->name);
}

/* Drops "ESC [ 1 m" and its like, and the "ESC ( B" with which `tput sgr0` starts. */
static void put_without_colours(struct buf *out, struct substr text)
{
	for (size_t i = 0; i < text.len; i++) {
		char least_final;

		if (text.at[i] != '\033') {
			buf_putc(out, text.at[i]);
			continue;
		}
		least_final = i + 1 < text.len && text.at[i + 1] == '[' ? '@' : '0';
		for (i += least_final == '@' ? 2 : 1; i < text.len && text.at[i] < least_final;)
			i++;
	}
}

/* Gives where in the output that line ends, or NULL. `group` points into `line`. */
static const char *match_last_line(const struct pattern *pattern, struct substr output,
				   struct buf *line, struct substr *group)
{
	for (size_t end = output.len, start; end; end = minus_or_zero(start, 1)) {
		for (start = end; start && !ends_line(output.at[start - 1]);)
			start--;
		line->len = 0;
		put_without_colours(line, (struct substr){ output.at + start, end - start });
		if (line->len && pattern_match(pattern, substr_of_buf(line), group))
			return output.at + end;
	}
	return NULL;
}

/* The indented lines below the last that matches the heading. */
static struct substr find_section(const struct pattern *heading, struct substr output)
{
	const char *const end = output.at + output.len;
	AUTO_BUF struct buf line = { 0 };
	struct substr unused;
	const char *start = match_last_line(heading, output, &line, &unused), *at = start;

	if (!start)
		return (struct substr){ output.at, 0 };
	while (at < end &&
	       !(at > start && ends_line(at[-1]) && !ends_line(*at) && !isblank((uint8_t)*at)))
		at++;
	return (struct substr){ start, (size_t)(at - start) };
}

/* The pattern before its number, which the caller frees. A lazy ".*?" leaves the number whole. */
static char *start_of_pattern(const struct pattern *pattern, bool is_lazy)
{
	struct buf start = { 0 };

	for (const char *at = pattern->text.at; at < pattern->number.at; at++) {
		buf_putc(&start, *at);
		buf_fill(&start, '?',
			 is_lazy && at > pattern->text.at && at[-1] == '.' &&
				 (*at == '*' || *at == '+') && at[1] != '?');
	}
	return buf_take(&start);
}

/* With `start` and `part` in place of the pattern's own: advises it if it reads a whole number
 * there. */
static bool try_pattern(struct buf *advice, const struct match *match, const char *start,
			const char *part)
{
	const struct pattern *own = &match->rule->pattern;
	AUTO_FREE char *text = xasprintf("%s%s%s", start, part, own->number.at + own->number.len);
	AUTO_FREE char *definition =
		xasprintf("%s=%.*s%s", match->rule->name, (int)(own->text.at - match->rule->text),
			  match->rule->text, text);
	struct pattern other;
	struct number number;
	struct substr group;
	struct error unused;
	struct edge edge;
	bool works;

	if (!own->number.len || pattern_compile(&other, substr_of(text), &unused) < 0)
		return false;
	works = pattern_match(&other, match->line, &group) &&
		group.at < match->group.at + match->group.len &&
		group.at + group.len > match->group.at &&
		number_parse(group, match->mark, &number, &unused) == 0 &&
		!find_open_edge(&other, match->line, group, &edge);
	pattern_free(&other);
	if (works) {
		buf_puts(advice, advice->len ? ", and --score " : ". --score ");
		shell_put_word(advice, definition);
		buf_printf(advice, " reads %.*s", SUBSTR_ARG(group));
	}
	return works;
}

static bool advise_whole_number(struct buf *advice, const struct match *match)
{
	/* The plainest first. The last is for the other separators of thousands. */
	static const char *const groups[] = {
		"([0-9.]+)",
		"([0-9][0-9.]*)",
		"([0-9.]*[0-9])",
		"(-?[0-9.]+)",
		"([0-9][0-9.,]*)",
		"([0-9][0-9.:]*)",
		"([0-9][0-9., ]*)",
		"([0-9.]+[a-zA-Z]*)",
		"([-+0-9.eE]+)",
		"([0-9][0-9.hms]*)",
		"(\\S+)",
		"([0-9][0-9.hmins ]*)",
		"([0-9].*[a-z])",
		"([0-9].*)",
		"(-?[0-9]([^a-zA-Z]*[0-9])?)",
	};
	AUTO_FREE char *own = substr_dup(match->rule->pattern.number);

	for (int is_lazy = 0; is_lazy < 2; is_lazy++) {
		AUTO_FREE char *start = start_of_pattern(&match->rule->pattern, is_lazy);

		if (is_lazy && try_pattern(advice, match, start, own))
			return true;
		array_for_each(group, groups)
			if (try_pattern(advice, match, start, *group))
				return true;
	}
	return false;
}

/* For when the digits beyond the edge are another number. */
static void advise_two_numbers(struct buf *advice, const struct match *match,
			       const struct edge *edge)
{
	const struct substr own = match->rule->pattern.number;
	AUTO_FREE char *joint = substr_dup(edge->joint), *group = substr_dup(own), *part = NULL,
		       *start = start_of_pattern(&match->rule->pattern, false);

	if (!edge->digit || !*joint || strpbrk(joint, ".eEx"))
		return;
	part = edge->is_before ? xasprintf("[0-9]+%s%s", joint, group)
			       : xasprintf("%s%s[0-9]+", group, joint);
	try_pattern(advice, match, start, part);
}

static struct substr around_group(const struct match *match)
{
	const size_t start = (size_t)(match->group.at - match->line.at);
	struct substr around = substr_from(match->line, minus_or_zero(start, CONTEXT_BYTES));

	around.len = MIN(around.len, MIN(start, CONTEXT_BYTES) + match->group.len + CONTEXT_BYTES);
	return substr_trim(around);
}

static int refuse_part(const struct match *match, const struct edge *edge, struct error *err)
{
	AUTO_BUF struct buf advice = { 0 };

	advise_whole_number(&advice, match);
	advise_two_numbers(&advice, match, edge);
	return error_set(err, "'%.*s' may be only part of a number in '%.*s'%s",
			 SUBSTR_ARG(match->group), SUBSTR_ARG(around_group(match)),
			 advice.len ? buf_str(&advice) : ". Put ( ) around all of it");
}

static void advise_on_text(struct buf *advice, const struct match *match)
{
	struct number number;
	struct error unused;

	if (advise_whole_number(advice, match))
		return;
	if (number_parse(match->group, ".", &number, &unused) == 0)
		buf_puts(advice, ". Run it with LC_ALL=C");
	else if (number_parse(match->group, ",", &number, &unused) == 0)
		buf_puts(advice, ". Set LC_ALL to the locale that it prints in");
	else if (!leading_digits(match->group))
		buf_puts(advice,
			 pattern_has_several_groups(&match->rule->pattern)
				 ? ". The first group counts; write any before it as (?:...)"
				 : ". Start the group with [0-9] to pass over such a line");
}

/* `err` says why. */
static int refuse_text(const struct match *match, struct error *err)
{
	const struct error why = *err;
	AUTO_BUF struct buf advice = { 0 };

	advise_on_text(&advice, match);
	return error_set(err, "'%.*s' in '%.*s' is not a score: %s%s", SUBSTR_ARG(match->group),
			 SUBSTR_ARG(around_group(match)), why.text, buf_str(&advice));
}

int score_rule_read(const struct score_rule *rule, struct substr output, const char *mark,
		    struct score *score, struct error *err)
{
	struct match match = { rule, mark };
	AUTO_BUF struct buf line = { 0 };
	struct number number;
	struct edge edge;

	if (!match_last_line(&rule->pattern,
			     rule->has_heading ? find_section(&rule->heading, output) : output,
			     &line, &match.group))
		return 0;
	match.line = substr_of_buf(&line);
	if (number_parse(match.group, mark, &number, err) < 0)
		return refuse_text(&match, err);
	if (find_open_edge(&rule->pattern, match.line, match.group, &edge))
		return refuse_part(&match, &edge, err);
	score->found = true;
	score->value = number.value;
	score->unit = (struct score_unit){ number.is_time, .knows_word_beside = true };
	if (!isalpha((uint8_t)match.group.at[match.group.len - 1]))
		snprintf(score->unit.word_beside, sizeof(score->unit.word_beside), "%.*s",
			 SUBSTR_ARG(unit_beside(match.line, match.group)));
	return 0;
}
