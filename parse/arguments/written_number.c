#include "parse/arguments/written_number.h"

#include <ctype.h>
#include <math.h>

#define GROUP_DIGITS 3

static bool has_digit_at(struct substr text, size_t at)
{
	return at < text.len && is_digit(text.at[at]);
}

static size_t skip_digits(struct substr text, size_t at)
{
	while (has_digit_at(text, at))
		at++;
	return at;
}

/* The length of a separator or decimal mark that has a digit after it, or 0. */
static size_t separator_at(struct substr text, size_t at)
{
	/* The last three are Unicode's apostrophe, and its two no-break spaces. */
	static const char *const separators[] = {
		".", ",", "'", "_", "\u2019", "\u00a0", "\u202f"
	};

	array_for_each(separator, separators)
		if (substr_starts(substr_from(text, at), *separator) &&
		    has_digit_at(text, at + strlen(*separator)))
			return strlen(*separator);
	return 0;
}

static size_t skip_exponent(struct substr text, size_t at)
{
	const size_t sign = at + 1 < text.len && (text.at[at + 1] == '-' || text.at[at + 1] == '+');

	return has_digit_at(text, at + 1 + sign) && tolower(text.at[at]) == 'e'
		       ? skip_digits(text, at + 1 + sign)
		       : at;
}

/* After a letter, a digit or a dot, these are punctuation: "run-5", "1-5", "done...5". */
static bool is_led_by(struct substr text, size_t at, char lead)
{
	return at && text.at[at - 1] == lead &&
	       (at == 1 || !(isalnum((uint8_t)text.at[at - 2]) || text.at[at - 2] == '.' ||
			     text.at[at - 2] == '-'));
}

struct substr written_number_find(struct substr text)
{
	size_t start = 0, end;

	while (start < text.len && !is_digit(text.at[start]))
		start++;
	if (start == text.len)
		return substr_from(text, start);
	for (end = skip_digits(text, start); separator_at(text, end);)
		end = skip_digits(text, end + separator_at(text, end));
	end = skip_exponent(text, end);
	if (start > 1 && text.at[start - 1] == '.' && is_led_by(text, start - 1, '-'))
		start -= 2;
	else
		start -= is_led_by(text, start, '.') || is_led_by(text, start, '-');
	return (struct substr){ text.at + start, end - start };
}

static size_t count_of(struct substr text, char c)
{
	size_t count = 0;

	for (size_t i = 0; i < text.len; i++)
		count += text.at[i] == c;
	return count;
}

/* Groups of two are India's: 12,34,567. */
static bool put_grouped(struct buf *out, struct substr digits)
{
	size_t end = skip_digits(digits, 0), len = end;

	buf_add(out, digits.at, end);
	if (end == digits.len)
		return true;
	if (!len || len > GROUP_DIGITS || digits.at[0] == '0')
		return false;
	while (end < digits.len) {
		const size_t start = end + separator_at(digits, end);

		end = skip_digits(digits, start);
		len = end - start;
		if (len != GROUP_DIGITS && len != GROUP_DIGITS - 1)
			return false;
		buf_add(out, digits.at + start, len);
	}
	return len == GROUP_DIGITS;
}

bool written_number_parse(struct substr number, double *value, bool *has_decimal_comma)
{
	AUTO_BUF struct buf plain = { 0 }, trial = { 0 };
	struct substr whole;
	size_t mark;

	buf_fill(&plain, '-', substr_skip(&number, "-"));
	for (whole = (struct substr){ number.at, 0 };
	     whole.len < number.len && tolower((uint8_t)whole.at[whole.len]) != 'e';)
		whole.len++;
	for (mark = whole.len; mark && is_digit(whole.at[mark - 1]);)
		mark--;
	/* The last separator is the decimal mark if it is the only dot, or a comma that cannot be
	 * of thousands. */
	*has_decimal_comma = mark && whole.at[mark - 1] == ',' && count_of(whole, ',') == 1 &&
			     (count_of(whole, '.') || !put_grouped(&trial, whole));
	if (*has_decimal_comma || (mark && whole.at[mark - 1] == '.' && count_of(whole, '.') == 1))
		whole.len = mark - 1;
	else
		mark = whole.len;
	if (!put_grouped(&plain, whole))
		return false;
	buf_putc(&plain, '.');
	buf_add(&plain, number.at + mark, number.len - mark);
	*value = strtod(buf_str(&plain), NULL);
	return isfinite(*value);
}
