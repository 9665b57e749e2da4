#include "parse/score/number.h"

#include <ctype.h>
#include <math.h>

#define SECONDS_A_MINUTE 60
#define MOST_CLOCK_PARTS 3

/* The last four are Unicode's apostrophe, its two no-break spaces and its thin space. */
const char *const thousands_separators[] = { ",",      ".",	 "'",	   "_",	     " ",
					     "\u2019", "\u00a0", "\u202f", "\u2009", NULL };

/* clang-format off */
static const struct known_unit {
	const char *names;
	double times, over; /* 1e-3 would not be exact */
	bool is_time;
} units[] = {
	{ "ns nsec nsecs nanoseconds", 1, 1e9, true },
	{ "us \u00b5s \u03bcs usec usecs microseconds", 1, 1e6, true },
	{ "ms msec msecs milliseconds", 1, 1e3, true },
	{ "s sec secs second seconds", 1, 1, true },
	{ "m min mins minute minutes", 60, 1, true },
	{ "h hour hours", 3600, 1, true },
	{ "n", 1, 1e9 },
	{ "u \u00b5 \u03bc", 1, 1e6 },
	{ "k K", 1e3, 1 },
	{ "M", 1e6, 1 },
	{ "G", 1e9, 1 },
	{ "T", 1e12, 1 },
	{ "P", 1e15, 1 },
};
/* clang-format on */

static const struct known_unit *find_unit(struct substr word)
{
	array_for_each(unit, units)
		for (struct substr rest = substr_of(unit->names), name;
		     (name = substr_word(&rest)).len;)
			if (name.len == word.len && !memcmp(name.at, word.at, word.len))
				return unit;
	return NULL;
}

bool is_unit(struct substr word)
{
	return find_unit(word);
}

bool unit_scales(struct substr word)
{
	const struct known_unit *unit = find_unit(word);

	return unit && unit->times != unit->over;
}

double seconds_in(struct substr word)
{
	const struct known_unit *unit = find_unit(word);

	return unit && unit->is_time ? unit->times / unit->over : 0;
}

struct substr leading_letters(struct substr text)
{
	struct substr rest = text;

	if (!substr_skip(&rest, "\u00b5"))
		substr_skip(&rest, "\u03bc");
	while (rest.len && isalpha((uint8_t)rest.at[0]))
		rest = substr_from(rest, 1);
	return (struct substr){ text.at, text.len - rest.len };
}

size_t leading_digits(struct substr text)
{
	size_t len = 0;

	while (len < text.len && is_digit(text.at[len]))
		len++;
	return len;
}

static size_t copy_digits(struct buf *out, struct substr *rest)
{
	const size_t len = leading_digits(*rest);

	buf_add(out, rest->at, len);
	*rest = substr_from(*rest, len);
	return len;
}

static bool skip_before_digit(struct substr *rest, const char *separator)
{
	struct substr after = *rest;

	if (!substr_skip(&after, separator) || !leading_digits(after))
		return false;
	*rest = after;
	return true;
}

bool skip_to_next_part(struct substr *rest)
{
	return skip_before_digit(rest, "") || skip_before_digit(rest, " ") ||
	       skip_before_digit(rest, ", ");
}

/* `plain` has the digits before the first separator. Groups of two are India's: 12,34,567. */
static int copy_thousands(struct buf *plain, struct substr *rest, const char *mark,
			  struct error *err)
{
	bool is_sound = plain->len && plain->len <= THOUSANDS_DIGITS && plain->at[0] != '0';
	size_t groups = 0, len = 0;

	list_for_each(separator, thousands_separators) {
		for (; !streq(separator, mark) && skip_before_digit(rest, separator); groups++) {
			len = copy_digits(plain, rest);
			is_sound &= len == THOUSANDS_DIGITS || len == THOUSANDS_DIGITS - 1;
		}
		if (!groups)
			continue;
		if (!is_sound || len != THOUSANDS_DIGITS)
			return error_set(
				err,
				"its '%s' separates no thousands, and the decimal mark of the "
				"command's locale is '%s'",
				separator, mark);
		/* Many programs ignore the locale. */
		if (groups == 1 && streq(separator, ".") && !substr_starts(*rest, mark))
			return error_set(
				err,
				"its '.' separates thousands only if the command obeys the "
				"locale, whose decimal mark is '%s'",
				mark);
		break;
	}
	return 0;
}

static int take_decimal(struct substr *rest, const char *mark, double *value, struct error *err)
{
	static const char *const exponents[] = { "e", "e+", "e-", "E", "E+", "E-" };
	AUTO_BUF struct buf plain = { 0 };
	size_t digits = copy_digits(&plain, rest);

	if (copy_thousands(&plain, rest, mark, err) < 0)
		return -1;
	buf_putc(&plain, '.');
	if (substr_skip(rest, mark))
		digits += copy_digits(&plain, rest);
	if (!digits)
		return error_set(err, "it does not start with a number");
	array_for_each(exponent, exponents) {
		if (skip_before_digit(rest, *exponent)) {
			buf_puts(&plain, *exponent);
			copy_digits(&plain, rest);
			break;
		}
	}
	*value = strtod(buf_str(&plain), NULL);
	return 0;
}

/* M:SS and H:MM:SS, as time(1) prints them. `number` has the first part. */
static int take_clock(struct substr *rest, const char *mark, struct number *number,
		      struct error *err)
{
	for (unsigned parts = 1; parts < MOST_CLOCK_PARTS && skip_before_digit(rest, ":");
	     parts++) {
		const bool is_whole = number->value == floor(number->value);
		double part;

		if (!is_whole || leading_digits(*rest) != 2 ||
		    take_decimal(rest, mark, &part, err) < 0 || part >= SECONDS_A_MINUTE)
			return error_set(err, "a time with ':' is M:SS or H:MM:SS");
		*number = (struct number){ number->value * SECONDS_A_MINUTE + part, true };
	}
	return 0;
}

/* The later parts of "1h2m3.5s" or "1 min, 5 s". `larger` is the unit before, in seconds. */
static int take_smaller_parts(struct substr *rest, const char *mark, double larger,
			      struct number *number, struct error *err)
{
	while (number->value == floor(number->value) && skip_to_next_part(rest)) {
		struct substr word;
		double part, seconds;

		if (take_decimal(rest, mark, &part, err) < 0)
			return -1;
		word = leading_letters(substr_trim(*rest));
		/* A pattern can leave out the last "s". */
		seconds = !rest->len && larger == SECONDS_A_MINUTE ? 1 : seconds_in(word);
		if (seconds == 0 || seconds >= larger || part * seconds >= larger)
			return error_set(err, "the parts of its time make no sense");
		*rest = substr_from(*rest, (size_t)(word.at + word.len - rest->at));
		number->value += part * seconds;
		larger = seconds;
	}
	return 0;
}

static int take_unit(struct substr *rest, const char *mark, struct number *number,
		     struct error *err)
{
	const struct substr after = substr_trim(*rest), word = leading_letters(after);
	const struct known_unit *unit = find_unit(word);
	const bool is_whole = number->value == floor(number->value);

	if (!unit)
		return error_set(err, "'%.*s' is no unit of time and no SI prefix",
				 SUBSTR_ARG(after));
	*rest = substr_from(after, word.len);
	if (substr_is(word, "m") && !rest->len)
		return error_set(err, "its 'm' may be minutes or milli");
	*number = (struct number){ number->value * unit->times / unit->over, unit->is_time };
	return unit->is_time && is_whole
		       ? take_smaller_parts(rest, mark, seconds_in(word), number, err)
		       : 0;
}

int number_parse(struct substr text, const char *mark, struct number *number, struct error *err)
{
	const bool is_negative = substr_skip(&text, "-") || substr_skip(&text, "\u2212");

	*number = (struct number){ 0 };
	if (!is_negative)
		substr_skip(&text, "+");
	if (take_decimal(&text, mark, &number->value, err) < 0 ||
	    take_clock(&text, mark, number, err) < 0 ||
	    (text.len && !number->is_time && take_unit(&text, mark, number, err) < 0))
		return -1;
	if (text.len)
		return error_set(err, "'%.*s' follows the number", SUBSTR_ARG(text));
	number->value *= is_negative ? -1 : 1;
	return isfinite(number->value) ? 0 : error_set(err, "it is too large");
}
