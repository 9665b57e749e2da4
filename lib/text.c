#include "lib/text.h"

#include <ctype.h>
#include <stdio.h>
#include <wchar.h>

#define U64_DIGITS 20

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

bool substr_ends(struct substr text, const char *suffix)
{
	return text.len >= strlen(suffix) &&
	       substr_is(substr_from(text, text.len - strlen(suffix)), suffix);
}

bool substr_all_digits(struct substr text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!is_digit(text.at[i]))
			return false;
	return text.len > 0;
}

size_t substr_span(struct substr text, const char *characters)
{
	size_t len = 0;

	while (len < text.len && text.at[len] && strchr(characters, text.at[len]))
		len++;
	return len;
}

bool substr_is_name(struct substr text)
{
	for (size_t i = 0; i < text.len; i++)
		if (!isalnum((uint8_t)text.at[i]) && text.at[i] != '_' && text.at[i] != '-' &&
		    text.at[i] != '.')
			return false;
	return text.len && (isalpha((uint8_t)text.at[0]) || text.at[0] == '_');
}

struct substr substr_trim(struct substr text)
{
	while (text.len && is_blank(text.at[0]))
		text = substr_from(text, 1);
	while (text.len && is_blank(text.at[text.len - 1]))
		text.len--;
	return text;
}

struct substr substr_cut(struct substr *rest, char separator)
{
	const char *found = rest->len ? memchr(rest->at, separator, rest->len) : NULL;
	const struct substr head = { rest->at, found ? (size_t)(found - rest->at) : rest->len };

	*rest = substr_from(*rest, head.len + !!found);
	return head;
}

struct substr substr_word(struct substr *rest)
{
	struct substr word;

	while (rest->len && is_blank(rest->at[0]))
		*rest = substr_from(*rest, 1);
	word = (struct substr){ rest->at, 0 };
	while (word.len < rest->len && !is_blank(word.at[word.len]))
		word.len++;
	*rest = substr_from(*rest, word.len);
	return word;
}

char *substr_dup(struct substr text)
{
	return xstrndup(text.at, text.len);
}

int hex_digit(char c)
{
	if (is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static bool to_number(struct substr text, int base, uint64_t *number)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < text.len; i++) {
		const int digit = hex_digit(text.at[i]);

		if (digit < 0 || digit >= base || __builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	*number = sum;
	return text.len > 0;
}

bool substr_to_u64(struct substr text, uint64_t *number)
{
	return to_number(text, 10, number);
}

bool substr_to_u64_or_hex(struct substr text, uint64_t *number)
{
	const int base = substr_skip(&text, "0x") || substr_skip(&text, "0X") ? 16 : 10;

	return to_number(text, base, number);
}

/* Takes blanks, and then digits up to whatever follows them. */
static bool take_number(struct substr *rest, uint64_t *number)
{
	const struct substr text = *rest;
	size_t first = 0, end;
	uint64_t sum = 0;

	while (first < text.len && is_blank(text.at[first]))
		first++;
	for (end = first; end < text.len && is_digit(text.at[end]); end++)
		sum = sum * 10 + (uint64_t)(text.at[end] - '0');
	if (end == first)
		return false;
	*rest = substr_from(text, end);
	*number = sum;
	/* Only a long one can have overflowed. */
	return end - first < U64_DIGITS ||
	       to_number((struct substr){ text.at + first, end - first }, 10, number);
}

bool substr_numbers(struct substr *rest, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!take_number(rest, &numbers[i]) || (rest->len && !is_blank(rest->at[0])))
			return false;
	return true;
}

size_t utf8_decode(struct substr text, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t first = (uint8_t)text.at[0];
	const size_t len = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;

	*code = first;
	if (first < 0x80)
		return 1;
	if (first < 0xc0 || first > 0xf4 || len > text.len)
		return 0;
	*code = first & (0x7fU >> len);
	for (size_t i = 1; i < len; i++) {
		if ((text.at[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text.at[i] & 0x3f);
	}
	if (*code < smallest[len] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return len;
}

/* The length of the printable ASCII that the text starts with. Nearly all text is only that. */
static size_t plain_length(struct substr text)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	size_t len = 0;

	/* Eight at a time: a byte gains its top bit if it is below ' ' or above '~'. */
	for (uint64_t bytes; len + sizeof(bytes) <= text.len; len += sizeof(bytes)) {
		memcpy(&bytes, text.at + len, sizeof(bytes));
		if (((bytes - ones * ' ') | (bytes + ones) | bytes) & ones * 0x80)
			break;
	}
	while (len < text.len && (uint8_t)(text.at[len] - ' ') <= '~' - ' ')
		len++;
	return len;
}

/* Advances over as much as fits in `limit` cells, and gives the cells used. */
static size_t measure(struct substr *rest, size_t limit)
{
	size_t width = plain_length(*rest);

	width = MIN(width, limit);
	*rest = substr_from(*rest, width);
	while (rest->len) {
		uint32_t code;
		const size_t len = utf8_decode(*rest, &code);
		const int known = len > 1 ? wcwidth((wchar_t)code) : 1;
		const size_t cells = known < 0 ? 1 : (size_t)known;

		if (width + cells > limit)
			break;
		width += cells;
		*rest = substr_from(*rest, MAX(len, 1));
	}
	return width;
}

size_t text_width(struct substr text)
{
	return measure(&text, SIZE_MAX);
}

struct substr text_clip(struct substr text, size_t width)
{
	struct substr rest = text;

	measure(&rest, width);
	return (struct substr){ text.at, text.len - rest.len };
}

void text_shorten(struct buf *text, size_t start, size_t width)
{
	const struct substr all = substr_from(substr_of_buf(text), start);
	const size_t dots = MIN(width, strlen("..."));

	if (all.len <= width || text_width(all) <= width)
		return;
	text->len = start + text_clip(all, width - dots).len;
	buf_fill(text, '.', dots);
}

/* C0 and C1 controls, and the separators and direction marks that rearrange a line. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

void text_put_safe(struct buf *out, const char *text, bool ascii)
{
	struct substr rest = substr_of(text);
	const size_t plain = plain_length(rest);

	buf_add(out, text, plain);
	for (rest = substr_from(rest, plain); rest.len;) {
		uint32_t code;
		size_t len = utf8_decode(rest, &code);

		if (!len || is_control(code) || (ascii && len > 1)) {
			buf_printf(out, "\\x%02x", (uint8_t)rest.at[0]);
			len = 1;
		} else {
			buf_add(out, rest.at, len);
		}
		rest = substr_from(rest, len);
	}
}

void text_put_utf8(struct buf *out, const char *text)
{
	for (struct substr rest = substr_of(text); rest.len;) {
		uint32_t code;
		const size_t len = utf8_decode(rest, &code);

		if (len)
			buf_add(out, rest.at, len);
		else
			buf_puts(out, "\xef\xbf\xbd");
		rest = substr_from(rest, MAX(len, 1));
	}
}

/* The text up to its last space, which is empty if it has none. */
static struct substr less_last_word(struct substr text)
{
	const char *space = memrchr(text.at, ' ', text.len);

	return (struct substr){ text.at, space ? (size_t)(space - text.at) : 0 };
}

static bool option_follows(struct substr text, struct substr start)
{
	return substr_starts(substr_from(text, start.len), " --");
}

/* Options and their values stay on one line, to be copied. */
static bool splits_options(struct substr text, struct substr line)
{
	const struct substr shorter = less_last_word(line);

	return option_follows(text, shorter) ||
	       (option_follows(text, line) && option_follows(text, less_last_word(shorter)));
}

struct substr text_wrap(struct substr *rest, size_t width)
{
	struct substr line = text_clip(*rest, MAX(width, 2));

	if (line.len < rest->len) {
		struct substr words = less_last_word((struct substr){ line.at, line.len + 1 });

		line = words.len ? words : line;
		while (words.len && splits_options(*rest, words))
			words = less_last_word(words);
		line = words.len > width / 4 ? words : line;
	}
	*rest = substr_trim(substr_from(*rest, line.len));
	return line;
}

/* Levenshtein's distance over the first letters of each, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[128];
	const size_t a_len = strnlen(a, ARRAY_SIZE(row) - 1);
	const size_t b_len = strnlen(b, ARRAY_SIZE(row) - 1);

	for (size_t j = 0; j <= b_len; j++)
		row[j] = j;
	for (size_t i = 0; i < a_len; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < b_len; j++) {
			const size_t swap =
				diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));
			const size_t gap = MIN(row[j], row[j + 1]) + 1;

			diagonal = row[j + 1];
			row[j + 1] = MIN(swap, gap);
		}
	}
	return row[b_len];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	const size_t distance = edit_distance(nearest->wanted, name);

	if (!nearest->best[0] || distance < nearest->distance) {
		snprintf(nearest->best, sizeof(nearest->best), "%s", name);
		nearest->distance = distance;
	}
}

void nearest_describe(const struct nearest *nearest, const char *what, struct error *err)
{
	if (nearest->best[0])
		error_format(err, "unknown %s '%s'; did you mean '%s'?", what, nearest->wanted,
			     nearest->best);
	else
		error_format(err, "unknown %s '%s'", what, nearest->wanted);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++)
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
	return hash;
}
