/* Values as text, the same in the text reports and in the browser. */
#ifndef FORMAT_VALUE_TEXT_H
#define FORMAT_VALUE_TEXT_H

#include "report/compare/change.h"
#include "report/metrics/columns.h"

enum precision {
	PRECISION_SHORT, /* 12.3M */
	PRECISION_USUAL, /* 12,345,678, but 12.35 ms */
	PRECISION_EXACT, /* nanoseconds too */
};

struct cell_text {
	char text[96];
};

/* "-" if absent, ">=" before a lower bound, and a multiplexed event's coverage after it. */
struct cell_text value_text(struct unit unit, struct value value, enum precision precision);
/* "+12%", "x35", "new", or nothing if the two cannot be compared. */
struct cell_text change_text(struct change difference);
/* Unscaled and without an exponent, for programs. Nothing if absent. */
void put_plain_value(struct buf *out, struct value value);

/* Safe for a terminal, and cut to a width. */
void put_column_title(struct buf *out, const struct column *column, bool ascii, size_t width);

#endif
