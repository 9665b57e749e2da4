/*
 * A sample's /proc/schedstat, parsed before the reader has come to it. Its spans are from a table
 * of the parsing thread's own, so the two threads share nothing that changes.
 */
#ifndef PARSE_RECORDING_EARLY_SNAPSHOT_H
#define PARSE_RECORDING_EARLY_SNAPSHOT_H

#include "parse/schedstat/snapshot_text.h"

/* A zeroed one is empty. */
struct early_snapshot {
	struct substr text; /* the part of the frame that was parsed; empty if there is none */
	uint64_t lines;
	struct snapshot snap;
	struct snapshot_parser parser;
};

/* The reader's own spans and names for those of early snapshots. A zeroed one is empty. */
struct span_translation {
	VEC(const struct span *) spans; /* by id */
	struct {
		const char *early, *own;
	} names[USUAL_LEVELS]; /* the latest at each depth */
};

/* It guesses where the snapshot is. Any fault is left for the reader to report. */
void early_snapshot_parse(struct early_snapshot *early, struct substr frame,
			  struct span_table *spans);
/*
 * Leaves the parser as if it had parsed `data`. Returns false, having done nothing, unless that is
 * the very text of the early snapshot.
 */
bool early_snapshot_take(struct early_snapshot *early, struct substr data,
			 struct snapshot_parser *parser, struct span_translation *translation);

#endif
