/* Command lines for a POSIX shell. */
#ifndef LIB_SHELL_H
#define LIB_SHELL_H

#include "lib/text.h"

/* Appends a word so that a shell takes it as it is. */
void shell_put_word(struct buf *out, const char *word);
/* The same in printable ASCII, which no output has to escape. It must not end in a newline. */
void shell_put_ascii_word(struct buf *out, const char *word);
/*
 * Appends a command of such words, continued with backslashes so that no line passes `width`. The
 * first line already has `indent` characters.
 */
void shell_put_folded(struct buf *out, const char *command, size_t indent, size_t width);

#endif
