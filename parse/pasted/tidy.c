#include "parse/pasted/tidy.h"

#include <ctype.h>
#include <strings.h>

#include "parse/schedstat/fields.h"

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
	/* "... 96 more lines", but not "... 10 seconds later". */
	return dots &&
	       (!line.len || (is_digit(line.at[0]) && !memmem(line.at, line.len, "later", 5)));
}

/* A sentence may start with "cpu0" too. A line with one corrupt counter must still be an error. */
static bool is_record(struct substr rest, struct word_counts counts, bool may_have_name)
{
	const struct substr next = substr_word(&rest);
	const bool named = may_have_name && next.len && next.at[0] >= 'A' && next.at[0] <= 'Z' &&
			   next.at[next.len - 1] != '.';

	if (memmem(next.at, next.len + rest.len, "...", 3))
		counts.masks++;
	return named + counts.numbers + counts.masks >= counts.words ||
	       (counts.words >= FEWEST_RECORD_NUMBERS && 2 * counts.numbers >= counts.words);
}

/* "cpu0/domain0/name" and "cpu0:" are other text, but a corrupt label before counters is not. */
static bool is_record_label(struct substr word, const char *prefix, struct word_counts counts)
{
	if (!is_label(word, prefix) || substr_ends(word, ":"))
		return false;
	return substr_all_digits(substr_from(word, strlen(prefix))) ||
	       counts.numbers >= FEWEST_RECORD_NUMBERS;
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
	if (is_record_label(first, "cpu", counts) && is_record(rest, counts, false))
		return LINE_CPU;
	if (is_record_label(first, "domain", counts) && is_record(rest, counts, true))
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

bool tidy_starts_line(struct substr text)
{
	static const char *const keywords[] = { "version ", "timestamp ", "cpu ", "cpu", "domain" };

	array_for_each(keyword, keywords) {
		struct substr rest = text;

		if (!is_label(rest, *keyword))
			continue;
		rest = substr_from(rest, strlen(*keyword));
		while (rest.len && is_digit(rest.at[0]))
			rest = substr_from(rest, 1);
		return !rest.len || rest.at[0] == ' ' || substr_ends(substr_of(*keyword), " ");
	}
	return false;
}

/* How many numbers make the line whole; and takes its label, name and mask off *rest. */
static size_t take_label(struct substr *rest)
{
	const struct substr label = substr_word(rest);

	if (is_label(label, "cpu"))
		return cpu_line_layout.columns;
	if (!is_label(label, "domain"))
		return 1;
	if (!is_mask_like(substr_word(rest)))
		substr_word(rest);
	return domain_line_layout(OLDEST_VERSION).columns;
}

static bool starts_remark(struct substr text)
{
	return text.len && strchr("<[(#/-=", text.at[0]);
}

struct substr tidy_without_remark(struct substr line)
{
	struct substr rest = line;
	size_t needed, numbers = 0;

	if (!tidy_starts_line(line))
		return line;
	needed = take_label(&rest);
	for (struct substr word; (word = substr_word(&rest)).len; numbers++) {
		size_t digits = 0;
		bool is_mark;

		while (digits < word.len && is_digit(word.at[digits]))
			digits++;
		if (digits == word.len)
			continue;
		word = substr_from(word, digits);
		is_mark = strchr("<[(#$^\\\"", word.at[0]) ||
			  (!digits && ispunct((unsigned char)word.at[0]) && !is_label(word, "-"));
		/*
		 * An ellipsis stands for more counters, and reflowed text goes on with the next
		 * line.
		 */
		if (memmem(word.at, word.len, "...", 3) && starts_remark(substr_trim(rest)))
			return (struct substr){ line.at, (size_t)(word.at + word.len - line.at) };
		if (memmem(word.at, word.len, "...", 3) ||
		    tidy_starts_line(
			    (struct substr){ word.at, (size_t)(line.at + line.len - word.at) }))
			break;
		if (is_mark ? numbers + !!digits >= needed || (!digits && strchr("<#[", word.at[0]))
			    : !digits && numbers >= needed && needed > 1)
			return substr_trim((struct substr){ line.at, (size_t)(word.at - line.at) });
		break;
	}
	return line;
}

bool tidy_is_perf_report(struct substr line)
{
	static const char *const starts[] = { "Time elapsed (in jiffies)",
					      "DESC -> Description of the field",
					      "CPU: <ALL CPUS SUMMARY>", "CPU <ALL CPUS SUMMARY>" };

	array_for_each(start, starts)
		if (substr_starts(line, *start))
			return true;
	return false;
}
