/* Numbers the holders of a sample, and writes each one's line when it is first needed. */
#ifndef CAPTURE_TRACE_HOLDER_NUMBERS_H
#define CAPTURE_TRACE_HOLDER_NUMBERS_H

#include "lib/map.h"
#include "parse/sources/holders.h"
#include "schedstats/capture/trace/shared.h"

struct holder_numbers {
	struct map by_hash;
	struct buf *out; /* the sample's data of the source "trace" */
};

void holder_numbers_begin(struct holder_numbers *numbers, struct buf *out);
/* `key` is that of its struct holder_id. */
uint32_t holder_number(struct holder_numbers *numbers, uint64_t key, const struct holder *holder);

#endif
