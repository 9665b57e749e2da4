/* Turns a unified diff of two snapshots into the first of them, and then the second. */
#ifndef PARSE_PASTED_UNIFIED_DIFF_H
#define PARSE_PASTED_UNIFIED_DIFF_H

#include "lib/text.h"

struct diff_line {
	uint64_t number; /* in the input */
	char *text;
};

/* Start with a zeroed one. */
struct unified_diff {
	bool open;
	char sign;		     /* of the latest line, which a wrapped line continues */
	bool has_context;	     /* of a snapshot, so that a later hunk follows a gap */
	VEC(struct diff_line) added; /* the plus side, to be read when the diff ends */
};

/* These take tidy lines. */
bool unified_diff_starts(struct substr line);
bool unified_diff_ends(const struct unified_diff *diff, struct substr line);
/*
 * Keeps the line for the plus side if it is on that. Gives it as the minus side has it, or empty.
 */
struct substr unified_diff_take(struct unified_diff *diff, struct substr line, uint64_t number);
void unified_diff_free(struct unified_diff *diff);

#endif
