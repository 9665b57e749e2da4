/* The protocol buffer wire format, for writing: all that a counter trace needs of it. */
#ifndef REPORT_FORMAT_EXPORT_PROTOBUF_H
#define REPORT_FORMAT_EXPORT_PROTOBUF_H

#include "lib/text.h"

void pb_number(struct buf *out, unsigned field, uint64_t number);
void pb_double(struct buf *out, unsigned field, double number);
/* The text is made valid UTF-8, as a string field must be. */
void pb_string(struct buf *out, unsigned field, const char *text);
/* Appends a finished message as a field, and empties its buffer for the next. */
void pb_message(struct buf *out, unsigned field, struct buf *message);

#endif
