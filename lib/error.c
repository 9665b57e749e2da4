#include "lib/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void describe(struct error *err, const char *cause,
							   const char *format, va_list args)
{
	size_t len;

	vsnprintf(err->text, sizeof(err->text), format, args);
	len = strlen(err->text);
	if (cause && snprintf(err->text + len, sizeof(err->text) - len, ": %s", cause) < 0)
		err->text[len] = '\0';
}

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	describe(err, NULL, format, args);
	va_end(args);
}

void error_prepend(struct error *err, const char *format, ...)
{
	const struct error cause = *err;
	va_list args;

	va_start(args, format);
	describe(err, cause.text, format, args);
	va_end(args);
}

void error_format_errno(struct error *err, const char *format, ...)
{
	const int number = errno;
	va_list args;

	va_start(args, format);
	describe(err, strerror(number), format, args);
	va_end(args);
	errno = number;
}
