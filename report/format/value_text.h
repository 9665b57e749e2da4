/* Values, rows and times in words, the same in the text reports and in the browser. */
#ifndef FORMAT_VALUE_TEXT_H
#define FORMAT_VALUE_TEXT_H

#include "report/compare/compare.h"
#include "report/tables/table.h"
#include "report/tables/time_text.h"

enum precision {
	PRECISION_SHORT, /* 12.3M */
	PRECISION_USUAL, /* 12,345,678, but 12.35 ms */
	PRECISION_EXACT, /* nanoseconds too */
};

struct cell_text {
	char text[96];
};

/* "-" if absent, ">=" before a lower bound, and a multiplexed event's coverage after it. */
struct cell_text value_text(const struct column *column, struct value value,
			    enum precision precision);
/* "+12%", "x35", "new", or nothing where there is no comparing. */
struct cell_text change_text(const struct figure *figure);
/* Unscaled and without an exponent, for programs. Nothing if absent. */
void put_plain_value(struct buf *out, struct value value);

/* These append text that is safe for a terminal. */
void put_column_title(struct buf *out, const struct column *column, bool ascii, size_t width);
void put_level_name(struct buf *out, const struct level *level);
void put_tree_prefix(struct buf *out, const struct table *table, const struct row *row, bool ascii);
/* CPU lists in it are cut to about `list_width`. */
void put_row_label(struct buf *out, const struct row *row, size_t list_width, bool ascii);
/* "no domains: isolcpus", "offline"; nothing for a CPU that is balanced. */
void put_cpu_state(struct buf *out, const struct hierarchy_cpu *cpu);

/* These append text from the input as it is. */
void put_run_heading(struct buf *out, const struct view *view);

#endif
