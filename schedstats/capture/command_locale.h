/* The locale that the recorded command runs in. */
#ifndef CAPTURE_COMMAND_LOCALE_H
#define CAPTURE_COMMAND_LOCALE_H

#include <stdbool.h>

/*
 * From our environment, and from what the command's words do to it. With `in_scripts`, also from
 * assignments within a word, as in sh -c; they may apply to only a part of the output. The caller
 * frees it.
 */
char *decimal_mark_of(char *const *command, bool in_scripts);

#endif
