/* /proc/schedstat text as people save it: any number of snapshots, amid whatever else. */
#ifndef PARSE_PASTED_PASTED_H
#define PARSE_PASTED_PASTED_H

#include "parse/sample.h"
#include "parse/stream.h"

int pasted_read(struct stream *stream, const struct reader *reader, struct error *err);

#endif
