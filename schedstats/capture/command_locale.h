/* The locale that the recorded command runs in. */
#ifndef CAPTURE_COMMAND_LOCALE_H
#define CAPTURE_COMMAND_LOCALE_H

/* From our environment, and from what the command's words do to it. The caller frees it. */
char *decimal_mark_of(char *const *command);

#endif
