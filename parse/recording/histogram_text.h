/* A histogram in a recording: its maximum, and then a word BUCKET:COUNT for each bucket in use. */
#ifndef PARSE_RECORDING_HISTOGRAM_TEXT_H
#define PARSE_RECORDING_HISTOGRAM_TEXT_H

#include "lib/buf.h"
#include "lib/histogram.h"
#include "lib/text.h"

/* The histograms of a sample, one after another. */
struct bucket_pool {
	struct bucket_count *at;
	size_t len, cap;
};

struct pooled_histogram {
	size_t first, len;
	uint64_t max;
};

/* Takes the whole line. Returns false if it is no histogram. */
bool histogram_parse(struct pooled_histogram *histogram, struct bucket_pool *pool,
		     struct substr words);
/* Ends the line. */
void histogram_put(struct buf *out, const struct histogram *histogram);

#endif
