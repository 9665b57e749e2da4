/* Any input, recognised by its content. */
#ifndef PARSE_INPUT_H
#define PARSE_INPUT_H

#include "parse/sample.h"

/* Reads from the descriptor's present offset to its end. `name` is for messages. */
int input_read(int fd, const char *name, const struct reader *reader, struct error *err);

#endif
