/* Lower layers describe a failure and return; only the commands print it. */
#ifndef LIB_ERROR_H
#define LIB_ERROR_H

#include "lib/mem.h"

struct error {
	char text[1024];
};

void error_format(struct error *err, const char *format, ...) PRINTF(2);
void error_prepend(struct error *err, const char *format, ...) PRINTF(2);
void error_format_errno(struct error *err, const char *format, ...) PRINTF(2);

/* Each fills err and gives -1, so that a check ends in one statement. */
#define error_set(err, ...) (error_format(err, __VA_ARGS__), -1)
/* "TEXT: " before what err already says. */
#define error_wrap(err, ...) (error_prepend(err, __VA_ARGS__), -1)
/* "TEXT: " before the description of errno, which is preserved. */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), -1)

#endif
