/* The perf.data that `perf sched stats record` writes: two snapshots, as binary records. */
#ifndef PARSE_PERF_PERFDATA_H
#define PARSE_PERF_PERFDATA_H

#include "parse/sample.h"
#include "parse/stream.h"

int perfdata_read(struct stream *stream, const struct reader *reader, struct error *err);

#endif
