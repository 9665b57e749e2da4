#include "parse/tidy.h"

#include <strings.h>

/* What editors, browsers and mailers put in, and what it stands for. */
static const struct {
	const char *from, *to;
} stand_ins[] = {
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

static bool replace_stand_in(struct buf *out, struct slice *rest)
{
	if (slice_skip(rest, "\033[")) {
		while (rest->len && rest->at[0] < '@')
			*rest = slice_from(*rest, 1);
		*rest = slice_from(*rest, !!rest->len);
		return true;
	}
	array_for_each(stand_in, stand_ins) {
		if (!slice_skip(rest, stand_in->from))
			continue;
		for (const char *c = stand_in->to; *c; c++)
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
		if (slice_ends(slice_of_buf(out), *keyword)) {
			tidier->dangling = *keyword;
			out->len =
				slice_trim((struct slice){ out->at, out->len - strlen(*keyword) })
					.len;
		}
	}
}

struct slice tidy_line(struct tidier *tidier, struct slice line)
{
	struct buf *out = &tidier->line;

	out->len = 0;
	while (line.len) {
		if (is_digit(line.at[0]) || line.at[0] == ' ' || !replace_stand_in(out, &line)) {
			put_char(out, line.at[0]);
			line = slice_from(line, 1);
		}
	}
	while (out->len && (*vec_last(out) == ' ' || *vec_last(out) == '`'))
		out->len--;
	rejoin_keyword(tidier);
	return slice_of_buf(out);
}

static bool is_label(struct slice word, const char *prefix)
{
	return slice_skip(&word, prefix) && word.len && is_digit(word.at[0]);
}

static bool is_mask_like(struct slice word)
{
	for (size_t i = 0; i < word.len; i++)
		if (hex_digit(word.at[i]) < 0 && word.at[i] != ',')
			return false;
	return true;
}

struct census {
	size_t words, numbers, masks;
};

static struct census count_words(struct slice rest)
{
	struct census census = { 0 };

	for (struct slice word; (word = slice_word(&rest)).len; census.words++) {
		if (slice_all_digits(word))
			census.numbers++;
		else
			census.masks += is_mask_like(word);
	}
	return census;
}

struct slice tidy_trailing_version(struct slice line)
{
	size_t digits = line.len;

	while (digits && is_digit(line.at[digits - 1]))
		digits--;
	if (digits < line.len && slice_ends((struct slice){ line.at, digits }, "version "))
		return slice_from(line, digits - strlen("version "));
	return slice_from(line, line.len);
}

struct slice tidy_split(struct slice *line)
{
	struct slice head = *line;
	size_t i;

	/* A new line starts at a keyword that follows a counter. */
	for (i = 1; i < line->len; i++) {
		const struct slice rest = slice_from(*line, i + (line->at[i] == ' '));

		if (is_digit(line->at[i - 1]) && !is_digit(line->at[i]) &&
		    (is_label(rest, "version ") || is_label(rest, "timestamp ") ||
		     is_label(rest, "cpu") || is_label(rest, "domain")))
			break;
	}
	head.len = MIN(i, line->len);
	if (head.len < line->len && tidy_kind(head) == LINE_PROSE &&
	    !tidy_trailing_version(head).len)
		head = *line;
	*line = slice_trim(slice_from(*line, head.len));
	return head;
}

/* "...", "[...]", "<snip>" and the like, with no other words. */
static bool is_ellipsis(struct slice line)
{
	static const char *const words[] = { "snip",	"snipped",   "cut",
					     "trimmed", "truncated", "omitted" };
	const bool dots = memmem(line.at, line.len, "...", 3);

	while (line.len && strchr(" .[]<>()-*8", line.at[0]))
		line = slice_from(line, 1);
	while (line.len && strchr(" .[]<>()-*8", line.at[line.len - 1]))
		line.len--;
	array_for_each(word, words)
		if (line.len == strlen(*word) && !strncasecmp(line.at, *word, line.len))
			return true;
	return dots && (!line.len || is_digit(line.at[0]));
}

/* A sentence may start with "cpu0" too. A line with one corrupt counter must still be an error. */
static bool is_record(struct slice rest, struct census census, bool may_have_name)
{
	const struct slice next = slice_word(&rest);
	const bool named = may_have_name && next.len && next.at[0] >= 'A' && next.at[0] <= 'Z' &&
			   next.at[next.len - 1] != '.';

	if (memmem(next.at, next.len + rest.len, "...", 3))
		census.masks++;
	if (census.words >= 5)
		return 2 * census.numbers >= census.words;
	return named + census.numbers + census.masks >= census.words;
}

enum line_kind tidy_kind(struct slice line)
{
	struct slice rest = line;
	const struct slice first = slice_word(&rest);
	const struct census census = count_words(rest);
	const bool all_numbers = census.numbers == census.words;

	if (!first.len)
		return LINE_BLANK;
	if (slice_is(first, "version") && census.words == 1 && all_numbers)
		return LINE_VERSION;
	if (slice_is(first, "timestamp") && census.words == 1)
		return LINE_TIMESTAMP;
	if (is_label(first, "cpu") && is_record(rest, census, false) &&
	    first.at[first.len - 1] != ':')
		return LINE_CPU;
	if (is_label(first, "domain") && is_record(rest, census, true))
		return LINE_DOMAIN;
	if (is_ellipsis(line))
		return LINE_ELLIPSIS;
	if (!all_numbers)
		return LINE_PROSE;
	if (slice_is(first, "cpu") && census.words >= 8)
		return LINE_PROC_STAT;
	if (is_mask_like(first))
		return LINE_NUMBERS;
	return census.words > 1 ? LINE_VENDOR : LINE_PROSE;
}
