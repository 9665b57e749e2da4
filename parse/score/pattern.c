#include "parse/score/pattern.h"

#include <ctype.h>
#include <wchar.h>

/* The time that each character of a line takes grows with these. */
#define LONGEST_PATTERN 500
#define MOST_GROUPS 20
/* A byte that is not UTF-8 becomes a code that no character has. */
#define INVALID_BYTES 0xdc00U

static size_t take_character(struct substr *rest, wchar_t *wide)
{
	uint32_t code;
	const size_t len = utf8_decode(*rest, &code);

	*wide = (wchar_t)(len ? code : INVALID_BYTES + (uint8_t)rest->at[0]);
	*rest = substr_from(*rest, MAX(len, 1));
	return MAX(len, 1);
}

/* Gives the number of characters. The caller frees them. */
static size_t widen(struct substr text, wchar_t **wide)
{
	size_t count = 0;

	*wide = xcalloc(text.len + 1, sizeof(**wide));
	while (text.len)
		take_character(&text, &(*wide)[count++]);
	return count;
}

static struct substr take_characters(struct substr *rest, regoff_t count)
{
	struct substr taken = { rest->at, 0 };

	for (wchar_t wide; count > 0; count--)
		taken.len += take_character(rest, &wide);
	return taken;
}

static size_t length_through(struct substr text, size_t from, const char *end)
{
	const char *found =
		from < text.len ? memmem(text.at + from, text.len - from, end, strlen(end)) : NULL;

	return found ? (size_t)(found - text.at) + strlen(end) : text.len;
}

/* The length of the first escape, bracket expression, {N,M} or other byte. */
static size_t token_length(struct substr text)
{
	size_t len = substr_starts(text, "[^") ? 2 : 1;

	if (text.at[0] == '{')
		return length_through(text, 0, "}");
	if (text.at[0] != '[')
		return text.at[0] == '\\' ? MIN(text.len, 2) : 1;
	do
		len = substr_starts(substr_from(text, len), "[:") ? length_through(text, len, ":]")
								  : MIN(len + 1, text.len);
	while (len < text.len && text.at[len] != ']');
	return MIN(len + 1, text.len);
}

static struct substr take_token(struct substr *rest)
{
	const struct substr token = { rest->at, token_length(*rest) };

	*rest = substr_from(*rest, token.len);
	return token;
}

const char *pattern_find_escape(struct substr text, const char *escape)
{
	while (text.len)
		if (substr_is(take_token(&text), escape))
			return text.at - strlen(escape);
	return NULL;
}

/* POSIX has no escapes within brackets, and would take these as letters. */
static void put_token(struct buf *out, struct substr token)
{
	static const char *const escapes[][2] = {
		{ "\\d", "0-9" }, { "\\s", "[:space:]" }, { "\\w", "[:alnum:]_" },
		{ "\\t", "\t" },  { "\\n", "\n" },
	};
	const bool in_brackets = token.at[0] == '[';

	while (token.len) {
		const char *meaning = NULL;

		array_for_each(escape, escapes)
			if (in_brackets && !meaning && substr_skip(&token, (*escape)[0]))
				meaning = (*escape)[1];
		if (meaning) {
			buf_puts(out, meaning);
		} else {
			buf_putc(out, token.at[0]);
			token = substr_from(token, 1);
		}
	}
}

/*
 * TRE 0.8.0 can prefer a match that starts later and ends later. With ".*" after the pattern, all
 * end at the same place, and it takes the leftmost. The pattern becomes group 1.
 */
static void put_for_tre(struct buf *out, struct substr rest)
{
	size_t depth = 0;

	buf_putc(out, '(');
	while (rest.len) {
		const struct substr token = take_token(&rest);

		/* One that closes nothing is a character. */
		buf_fill(out, '\\', token.at[0] == ')' && !depth);
		depth += token.at[0] == '(';
		depth -= token.at[0] == ')' && depth;
		put_token(out, token);
	}
	buf_puts(out, ").*");
}

/* The largest number in a {N,M}. */
static size_t repeats_of(struct substr token)
{
	size_t most = 1, number = 0;

	for (size_t i = 0; i < token.len; i++) {
		number = is_digit(token.at[i]) ? 10 * number + (size_t)(token.at[i] - '0') : 0;
		number = MIN(number, LONGEST_PATTERN + 1);
		most = MAX(most, number);
	}
	return most;
}

/* A {N,M} is compiled as so many copies of what it repeats. */
static int check_size(struct substr rest, struct error *err)
{
	size_t opened_at[MOST_GROUPS], depth = 0, groups = 0, size = 0, last_size = 0;

	while (rest.len && size <= LONGEST_PATTERN) {
		const struct substr token = take_token(&rest);

		if (token.at[0] == '(' && groups++ == MOST_GROUPS)
			return error_set(err, "a pattern can have at most %d groups", MOST_GROUPS);
		if (token.at[0] == '(')
			opened_at[depth++] = size;
		if (token.at[0] == '{') {
			size += last_size * (repeats_of(token) - 1);
			last_size *= repeats_of(token);
		} else if (token.at[0] == ')' && depth) {
			last_size = size - opened_at[--depth];
		} else if (strchr("*+?", token.at[0])) {
			last_size += token.len;
		} else {
			last_size = token.len;
		}
		size += token.len;
	}
	if (size <= LONGEST_PATTERN)
		return 0;
	return error_set(err, "a pattern can have at most %d characters, with each {N} written out",
			 LONGEST_PATTERN);
}

/* TRE would take any other, such as Perl's \K, as the letter. */
static int check_escapes(struct substr rest, struct error *err)
{
	while (rest.len) {
		const struct substr token = take_token(&rest);

		if (token.len == 2 && token.at[0] == '\\' && isalpha((uint8_t)token.at[1]) &&
		    !strchr("bBdDsSwWt", token.at[1]))
			return error_set(
				err,
				"a pattern has no %.2s here; it has \\d, \\s, \\w, \\b and \\t",
				token.at);
	}
	return 0;
}

static struct substr find_number(struct substr rest)
{
	struct substr number = { rest.at, 0 };
	size_t depth = 0;

	while (rest.len) {
		const struct substr token = take_token(&rest);
		const bool opens = token.at[0] == '(' && (depth || !substr_starts(rest, "?"));

		if (!depth && (opens || token.at[0] == '[' || substr_is(token, "\\d") ||
			       substr_is(token, "\\S")))
			number = token;
		else if (depth ||
			 (number.at + number.len == token.at && strchr("*+{", token.at[0])))
			number.len += token.len;
		depth += opens;
		if (depth && token.at[0] == ')' && !--depth)
			break;
	}
	return number;
}

int pattern_compile(struct pattern *pattern, struct substr text, struct error *err)
{
	AUTO_BUF struct buf posix = { 0 };
	AUTO_FREE wchar_t *wide = NULL;
	char why[128];
	size_t len;
	int failure;

	if (check_size(text, err) < 0 || check_escapes(text, err) < 0)
		return -1;
	put_for_tre(&posix, text);
	len = widen(substr_of_buf(&posix), &wide);
	failure = tre_regwncomp(&pattern->regex, wide, len, REG_EXTENDED);
	if (failure) {
		tre_regerror(failure, &pattern->regex, why, sizeof(why));
		return error_set(err, "%s; it takes a POSIX extended expression", why);
	}
	if (tre_have_backrefs(&pattern->regex) || tre_have_approx(&pattern->regex)) {
		pattern_free(pattern);
		return error_set(err, "it takes a POSIX extended expression, which has no "
				      "back-references and only numbers within { }");
	}
	pattern->text = text;
	pattern->number = find_number(text);
	return 0;
}

bool pattern_has_several_groups(const struct pattern *pattern)
{
	return pattern->regex.re_nsub > 2;
}

void pattern_free(struct pattern *pattern)
{
	tre_regfree(&pattern->regex);
}

bool pattern_match(const struct pattern *pattern, struct substr line, struct substr *group)
{
	size_t index = MIN(pattern->regex.re_nsub, 2);
	AUTO_FREE wchar_t *wide = NULL;
	const size_t len = widen(line, &wide);
	regmatch_t matches[MOST_GROUPS + 2];

	if (tre_regwnexec(&pattern->regex, wide, len, ARRAY_SIZE(matches), matches, 0))
		return false;
	/* In "a (1)|b (2)", either can be the first. */
	while (index < pattern->regex.re_nsub && matches[index].rm_so < 0)
		index++;
	if (matches[index].rm_so < 0)
		return false;
	take_characters(&line, matches[index].rm_so);
	*group = substr_trim(take_characters(&line, matches[index].rm_eo - matches[index].rm_so));
	return true;
}
