/* Picks the snapshots of a text or a perf.data that lie in a range of time. It reads the input
 * twice. */
#ifndef PARSE_SCHEDSTAT_SNAPSHOT_RANGE_H
#define PARSE_SCHEDSTAT_SNAPSHOT_RANGE_H

#include "parse/sample.h"
#include "parse/stream.h"

typedef int input_reader(struct stream *stream, const struct reader *reader, struct error *err);

/* The stream must be able to seek. */
int snapshot_range_read(input_reader *read, struct stream *stream, const struct reader *reader,
			struct error *err);

#endif
