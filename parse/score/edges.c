#include "parse/score/edges.h"

#include <ctype.h>

#include "parse/score/number.h"

/* What can lie between two digits of one number, besides the separators of thousands. */
static const char *const other_joints[] = { "", ":", "e", "e+", "e-", "E", "E+", "E-", "x", NULL };
static const char *const leads[] = { "-", "\u2212", ".", NULL };

static const char *end_of(struct substr text)
{
	return text.at + text.len;
}

static struct substr text_between(const char *start, const char *end)
{
	return (struct substr){ start, (size_t)(end - start) };
}

static bool has_fraction(struct substr text)
{
	text = substr_from(text, leading_digits(text));
	return substr_skip(&text, ".") && leading_digits(text);
}

/* A blank, a comma and a colon often separate two things, so they join only digits of the right
 * shape. */
static bool joins_digits(struct substr line, struct substr joint)
{
	struct substr after = text_between(end_of(joint), end_of(line));
	const char *left = joint.at;
	size_t right;

	if ((substr_is(joint, "e") || substr_is(joint, "E")) && !substr_skip(&after, "-"))
		substr_skip(&after, "+");
	right = leading_digits(after);
	while (left > line.at && is_digit(left[-1]))
		left--;
	if (left == joint.at)
		return false;
	if (substr_is(joint, " "))
		return right == THOUSANDS_DIGITS && joint.at - left <= THOUSANDS_DIGITS &&
		       (left == line.at || !(isalpha((uint8_t)left[-1]) || left[-1] == '.'));
	if (substr_is(joint, ","))
		return right && (right == THOUSANDS_DIGITS || !has_fraction(after)) &&
		       (joint.at - left == THOUSANDS_DIGITS || left == line.at || left[-1] != '.');
	return substr_is(joint, ":") ? right == 2 : right > 0;
}

/* `shift` is how far the edit has moved the group back. */
static bool still_matches(const struct pattern *pattern, const struct buf *edited,
			  struct substr line, struct substr group, size_t shift)
{
	const struct substr text = substr_of_buf(edited);
	const char *start = text.at + (group.at - line.at) - shift;
	struct substr again;

	return pattern_match(pattern, text, &again) && again.at < start + group.len &&
	       end_of(again) > start;
}

/*
 * A pattern shows that it means two things if it needs the joint, or the digit beyond it: it no
 * longer matches there when that is taken away.
 */
static bool is_open(const struct pattern *pattern, struct substr line, struct substr group,
		    const struct edge *edge)
{
	AUTO_BUF struct buf edited = { 0 };

	/* As in ",([0-9.]+)$", for the last field of CSV. */
	if (edge->is_before && substr_is(edge->joint, ",") &&
	    substr_ends(text_between(pattern->text.at, pattern->number.at), ","))
		return false;
	buf_add(&edited, line.at, (size_t)(edge->joint.at - line.at));
	buf_add(&edited, end_of(edge->joint), (size_t)(end_of(line) - end_of(edge->joint)));
	if (!still_matches(pattern, &edited, line, group, edge->is_before ? edge->joint.len : 0))
		return false;
	if (!edge->digit)
		return true;
	edited.len = 0;
	buf_add(&edited, line.at, line.len);
	edited.at[edge->digit - line.at] = 'z';
	return still_matches(pattern, &edited, line, group, 0);
}

static bool find_open_joint(const struct pattern *pattern, struct substr line, struct substr group,
			    const char *const *joints, struct edge *edge)
{
	list_for_each(joint, joints) {
		const size_t len = strlen(joint);

		if (substr_ends(text_between(line.at, group.at), joint) &&
		    joins_digits(line, (struct substr){ group.at - len, len })) {
			*edge = (struct edge){ { group.at - len, len }, group.at - len - 1, true };
			if (is_open(pattern, line, group, edge))
				return true;
		}
		if (substr_starts(text_between(end_of(group), end_of(line)), joint) &&
		    joins_digits(line, (struct substr){ end_of(group), len })) {
			*edge = (struct edge){ { end_of(group), len }, end_of(group) + len };
			if (is_open(pattern, line, group, edge))
				return true;
		}
	}
	return false;
}

/* After a letter, a digit or another of its kind, a dash or a dot is punctuation: "run-5", "1-5".
 */
static bool find_open_lead(const struct pattern *pattern, struct substr line, struct substr group,
			   struct edge *edge)
{
	list_for_each(lead, leads) {
		struct substr before = text_between(line.at, group.at);

		if (!substr_ends(before, lead))
			continue;
		before.len -= strlen(lead);
		*edge = (struct edge){ { end_of(before), strlen(lead) }, NULL, true };
		return !(before.len && isalnum((uint8_t)end_of(before)[-1])) &&
		       !substr_ends(before, lead) && is_open(pattern, line, group, edge);
	}
	return false;
}

/* A number with a unit of time. */
struct time_part {
	struct substr digits; /* with any fraction */
	double seconds;	      /* in its unit; 0 if the text starts with no such part */
	const char *end;
};

static struct time_part time_part_at(const char *at, struct substr line)
{
	struct substr rest = text_between(at, end_of(line)), unit;
	struct time_part part = { { at, leading_digits(rest) } };

	rest = substr_from(rest, part.digits.len);
	if (part.digits.len && (substr_skip(&rest, ".") || substr_skip(&rest, ",")))
		rest = substr_from(rest, leading_digits(rest));
	part.digits = text_between(at, rest.at);
	substr_skip(&rest, " ");
	unit = leading_letters(rest);
	part.seconds = part.digits.len ? seconds_in(unit) : 0;
	part.end = end_of(unit);
	return part;
}

/* Gives where the next part of the same time starts, as "5" does in "1 min, 5 s"; or NULL. */
static const char *next_time_part(struct time_part part, struct substr line)
{
	struct substr rest = text_between(part.end, end_of(line));
	double seconds;

	if (part.seconds == 0 || !substr_all_digits(part.digits) || !skip_to_next_part(&rest))
		return NULL;
	seconds = time_part_at(rest.at, line).seconds;
	return seconds > 0 && seconds < part.seconds ? rest.at : NULL;
}

/* True if the group lacks a part of its time. A first part of 0, as in "0m2.5s", does not count. */
static bool lacks_time_part(struct substr line, struct substr group)
{
	const char *start = group.at, *next = group.at;
	struct time_part earlier;

	while (start > line.at && !is_digit(start[-1]))
		start--;
	while (start > line.at && (is_digit(start[-1]) || start[-1] == '.'))
		start--;
	earlier = time_part_at(start, line);
	if (!substr_is(earlier.digits, "0") && next_time_part(earlier, line) == group.at)
		return true;
	do
		next = next_time_part(time_part_at(next, line), line);
	while (next && next < end_of(group));
	return next;
}

bool find_open_edge(const struct pattern *pattern, struct substr line, struct substr group,
		    struct edge *edge)
{
	const struct substr after = text_between(end_of(group), end_of(line));

	if (find_open_joint(pattern, line, group, thousands_separators, edge) ||
	    find_open_joint(pattern, line, group, other_joints, edge) ||
	    find_open_lead(pattern, line, group, edge))
		return true;
	/* The dash of "0.0-10.0" and the dot of "1.5" do not start a number. */
	*edge = (struct edge){ { group.at, 0 }, NULL, true };
	if (group.at > line.at && is_digit(group.at[-1]) && !leading_digits(group))
		return true;
	*edge = (struct edge){ { after.at, 0 } };
	if ((leading_digits(after) && !is_digit(end_of(group)[-1])) || lacks_time_part(line, group))
		return true;
	edge->joint = leading_letters(after);
	return unit_scales(edge->joint) && is_open(pattern, line, group, edge);
}

/* As fio's "clat (usec): avg=990". */
static struct substr unit_in_brackets(struct substr before)
{
	for (size_t i = before.len; i--;) {
		const struct substr after = substr_from(before, i + 1);

		if ((before.at[i] == '(' || before.at[i] == '[') &&
		    seconds_in(leading_letters(after)) > 0)
			return leading_letters(after);
	}
	return (struct substr){ before.at, 0 };
}

struct substr unit_beside(struct substr line, struct substr group)
{
	struct substr after = substr_trim(text_between(end_of(group), end_of(line))), word;

	/* As JMH's "990 +- 3 ns/op". */
	if (substr_skip(&after, "\u00b1") || substr_skip(&after, "+-") ||
	    substr_skip(&after, "+/-")) {
		substr_word(&after);
		after = substr_trim(after);
	}
	if (!substr_skip(&after, "["))
		substr_skip(&after, "(");
	word = leading_letters(after);
	/* The second is for "Gbits" and "KiB". */
	if (is_unit(word) || (word.len && strchr("kKMGT", word.at[0])))
		return word;
	return unit_in_brackets(text_between(line.at, group.at));
}
