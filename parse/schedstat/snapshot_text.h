/*
 * The text of /proc/schedstat, exactly as a kernel prints it. pasted.h reads it as people save it.
 */
#ifndef PARSE_SCHEDSTAT_SNAPSHOT_TEXT_H
#define PARSE_SCHEDSTAT_SNAPSHOT_TEXT_H

#include "parse/schedstat/snapshot.h"

#define NO_VERSION_MESSAGE "counters with no 'version' line before them: give --layout 15, 16 or 17"

struct snapshot_parser {
	struct snapshot *snap;
	struct span_table *spans;
	unsigned forced_layout; /* 0: go by the version and the number of fields */
	bool past_version, past_timestamp;
	struct line_layout domain_line;
};

/* Empties the snapshot, ready for its "version" line. */
void snapshot_parse_begin(struct snapshot_parser *parser);
/*
 * Takes a line without its newline, which (or a NUL) must follow it in memory.
 * A line that fails adds nothing to the snapshot.
 */
int snapshot_parse_line(struct snapshot_parser *parser, struct substr line, struct error *err);
/* Goes on without the "version" or "timestamp" line that is due. */
void snapshot_parse_skip_line(struct snapshot_parser *parser);
/* Takes only the label of a cpu line, or a domain line up to its mask. */
int snapshot_parse_without_counters(struct snapshot_parser *parser, struct substr line,
				    struct error *err);
int snapshot_parse_end(const struct snapshot_parser *parser, struct error *err);
/* All three steps, for a snapshot that is in memory. */
int snapshot_parse(struct snapshot_parser *parser, struct substr text, struct error *err);

/* The layout to read a version with, or 0 and an error. */
unsigned snapshot_layout(uint64_t version, unsigned forced_layout, struct error *err);
/* True if the word is a mask rather than a level's name: the kernel prints masks in lower case. */
bool snapshot_word_is_mask(struct substr word);

#endif
