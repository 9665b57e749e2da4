#include "parse/tidy.h"

#include <strings.h>

/* What editors, browsers and mailers put in, and what it stands for. */
static const struct {
	const char *from, *to;
} replacements[] = {
	{ "\xef\xbb\xbf", "" },			   /* byte-order mark */
	{ "\xe2\x80\x8b", "" },			   /* zero-width space */
	{ "\xc2\xa0", " " },			   /* no-break space */
	{ "\xe2\x80\xaf", " " },		   /* narrow no-break space */
	{ "\xe2\x80\xa6", "..." },		   /* ellipsis */
	{ "\xa0", " " },			   /* no-break space in Latin-1 */
	{ "&gt;", ">" },	   { "=20", " " }, /* quoted-printable */
};

static void put_char(struct buf *out, char c)
{
	const bool blank = (uint8_t)c <= ' ';

	if (!out->len && (blank || c == '>' || c == '|' || c == '`'))
		return;
	if (!blank)
		buf_putc(out, c);
	else if (*vec_last(out) != ' ')
		buf_putc(out, ' ');
}

static bool replace_sequence(struct buf *out, struct substr *rest)
{
	if (substr_skip(rest, "\033[")) {
		while (rest->len && rest->at[0] < '@')
			*rest = substr_from(*rest, 1);
		*rest = substr_from(*rest, !!rest->len);
		return true;
	}
	array_for_each(replacement, replacements) {
		if (!substr_skip(rest, replacement->from))
			continue;
		for (const char *c = replacement->to; *c; c++)
			put_char(out, *c);
		return true;
	}
	return false;
}

static void rejoin_keyword(struct tidier *tidier)
{
	static const char *const keywords[] = { "version", "timestamp" };
	struct buf *out = &tidier->line;

	if (!out->len)
		return;
	if (tidier->dangling && is_digit(out->at[0])) {
		AUTO_FREE char *rest = buf_take(out);

		buf_printf(out, "%s %s", tidier->dangling, rest);
	}
	tidier->dangling = NULL;
	array_for_each(keyword, keywords) {
		if (substr_ends(substr_of_buf(out), *keyword)) {
			tidier->dangling = *keyword;
			out->len =
				substr_trim((struct substr){ out->at, out->len - strlen(*keyword) })
					.len;
		}
	}
}

struct substr tidy_line(struct tidier *tidier, struct substr line)
{
	struct buf *out = &tidier->line;

	out->len = 0;
	while (line.len) {
		if (is_digit(line.at[0]) || line.at[0] == ' ' || !replace_sequence(out, &line)) {
			put_char(out, line.at[0]);
			line = substr_from(line, 1);
		}
	}
	while (out->len && (*vec_last(out) == ' ' || *vec_last(out) == '`'))
		out->len--;
	rejoin_keyword(tidier);
	return substr_of_buf(out);
}

static bool is_label(struct substr word, const char *prefix)
{
	return substr_skip(&word, prefix) && word.len && is_digit(word.at[0]);
}

static bool is_mask_like(struct substr word)
{
	for (size_t i = 0; i < word.len; i++)
		if (hex_digit(word.at[i]) < 0 && word.at[i] != ',')
			return false;
	return true;
}

struct word_counts {
	size_t words, numbers, masks;
};

static struct word_counts count_words(struct substr rest)
{
	struct word_counts counts = { 0 };

	for (struct substr word; (word = substr_word(&rest)).len; counts.words++) {
		if (substr_all_digits(word))
			counts.numbers++;
		else
			counts.masks += is_mask_like(word);
	}
	return counts;
}

struct substr tidy_trailing_version(struct substr line)
{
	size_t digits = line.len;

	while (digits && is_digit(line.at[digits - 1]))
		digits--;
	if (digits < line.len && substr_ends((struct substr){ line.at, digits }, "version "))
		return substr_from(line, digits - strlen("version "));
	return substr_from(line, line.len);
}

struct substr tidy_split(struct substr *line)
{
	struct substr head = *line;
	size_t i;

	/* A new line starts at a keyword that follows a counter. */
	for (i = 1; i < line->len; i++) {
		const struct substr rest = substr_from(*line, i + (line->at[i] == ' '));

		if (is_digit(line->at[i - 1]) && !is_digit(line->at[i]) &&
		    (is_label(rest, "version ") || is_label(rest, "timestamp ") ||
		     is_label(rest, "cpu") || is_label(rest, "domain")))
			break;
	}
	head.len = MIN(i, line->len);
	if (head.len < line->len && tidy_kind(head) == LINE_PROSE &&
	    !tidy_trailing_version(head).len)
		head = *line;
	*line = substr_trim(substr_from(*line, head.len));
	return head;
}

/* "...", "[...]", "<snip>" and the like, with no other words. */
static bool is_ellipsis(struct substr line)
{
	static const char *const words[] = { "snip",	"snipped",   "cut",
					     "trimmed", "truncated", "omitted" };
	const bool dots = memmem(line.at, line.len, "...", 3);

	while (line.len && strchr(" .[]<>()-*8", line.at[0]))
		line = substr_from(line, 1);
	while (line.len && strchr(" .[]<>()-*8", line.at[line.len - 1]))
		line.len--;
	array_for_each(word, words)
		if (line.len == strlen(*word) && !strncasecmp(line.at, *word, line.len))
			return true;
	return dots && (!line.len || is_digit(line.at[0]));
}

/* A sentence may start with "cpu0" too. A line with one corrupt counter must still be an error. */
static bool is_record(struct substr rest, struct word_counts counts, bool may_have_name)
{
	const struct substr next = substr_word(&rest);
	const bool named = may_have_name && next.len && next.at[0] >= 'A' && next.at[0] <= 'Z' &&
			   next.at[next.len - 1] != '.';

	if (memmem(next.at, next.len + rest.len, "...", 3))
		counts.masks++;
	if (counts.words >= 5)
		return 2 * counts.numbers >= counts.words;
	return named + counts.numbers + counts.masks >= counts.words;
}

enum line_kind tidy_kind(struct substr line)
{
	struct substr rest = line;
	const struct substr first = substr_word(&rest);
	const struct word_counts counts = count_words(rest);
	const bool all_numbers = counts.numbers == counts.words;

	if (!first.len)
		return LINE_BLANK;
	if (substr_is(first, "version") && counts.words == 1 && all_numbers)
		return LINE_VERSION;
	if (substr_is(first, "timestamp") && counts.words == 1)
		return LINE_TIMESTAMP;
	if (is_label(first, "cpu") && is_record(rest, counts, false) &&
	    first.at[first.len - 1] != ':')
		return LINE_CPU;
	if (is_label(first, "domain") && is_record(rest, counts, true))
		return LINE_DOMAIN;
	if (is_ellipsis(line))
		return LINE_ELLIPSIS;
	if (!all_numbers)
		return LINE_PROSE;
	if (substr_is(first, "cpu") && counts.words >= 8)
		return LINE_PROC_STAT;
	if (is_mask_like(first))
		return LINE_NUMBERS;
	return counts.words > 1 ? LINE_VENDOR : LINE_PROSE;
}
