#include "lib/human.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "lib/mem.h"

struct human human_count(uint64_t count)
{
	char reversed[sizeof(struct human)];
	struct human human;
	size_t len = 0;

	do {
		if (len % 4 == 3)
			reversed[len++] = ',';
		reversed[len++] = (char)('0' + count % 10);
		count /= 10;
	} while (count);
	for (size_t i = 0; i < len; i++)
		human.text[i] = reversed[len - 1 - i];
	human.text[len] = '\0';
	return human;
}

struct human human_whole(double count)
{
	return human_count((uint64_t)llround(count));
}

PRINTF(1) static struct human human_printf(const char *format, ...)
{
	struct human human;
	va_list args;

	va_start(args, format);
	vsnprintf(human.text, sizeof(human.text), format, args);
	va_end(args);
	return human;
}

/* Decimals that show three digits. */
static int decimals_for(double size)
{
	return size < 9.995 ? 2 : size < 99.95;
}

struct human human_real(double number)
{
	const char *const sign = number < 0 ? "-" : "";
	double size = fabs(number);

	if (size == 0)
		return human_printf("0");
	if (size < 0.0995)
		return human_printf(size < 0.00095 ? "%.1e" : "%.3f", number);
	if (size < 999.5)
		return human_printf("%.*f", decimals_for(size), number);
	if (size < 999999.5)
		return human_printf("%s%.8s", sign, human_count((uint64_t)llround(size)).text);
	size /= 1e6;
	for (const char *suffix = "MGTPE"; *suffix; suffix++) {
		if (size < 999.5)
			return human_printf("%s%.*f%c", sign, decimals_for(size), size, *suffix);
		size /= 1000;
	}
	return human_printf("%.2e", number);
}

struct human human_precise(double number)
{
	const double size = fabs(number);

	if (size >= 999.95 && size < 1e15)
		return human_printf("%s%.24s", number < 0 ? "-" : "", human_whole(size).text);
	if (size == floor(size) && size < 1e15)
		return human_printf("%.0f", number);
	return human_printf(size < 1 ? "%#.3g" : "%#.4g", number);
}

struct human human_time(double ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	double size = ns;
	size_t unit = 0;

	if (fabs(ns) < 999.5)
		return human_printf(ns == 0 ? "0" : "%.0f ns", ns);
	for (size /= 1000; fabs(size) >= 999.95 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1000;
	if (fabs(size) >= 999.95)
		return human_printf("%.16s s", human_real(size).text);
	return human_printf("%.*f %s", fabs(size) < 99.995 ? 2 : 1, size, units[unit]);
}

struct human human_percent(double percent)
{
	/* "0%" and "100%" say none and all, so nothing else may round to them. */
	if (percent > 0 && percent < 0.05)
		return human_printf("<0.1%%");
	if (percent >= 99.95 && percent < 100)
		return human_printf("99.9%%");
	if ((percent > 0 && percent < 0.95) || (percent > 99.05 && percent < 100))
		return human_printf("%.1f%%", percent);
	return human_printf("%.0f%%", percent);
}
