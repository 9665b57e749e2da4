/* Sparse histograms of nanoseconds. A zeroed one is empty. */
#ifndef LIB_HISTOGRAM_H
#define LIB_HISTOGRAM_H

#include "lib/buckets.h"
#include "lib/mem.h"

struct bucket_count {
	uint64_t bucket : 16, count : 48;
};

struct histogram {
	struct bucket_count *at; /* by ascending bucket; all but the ends may count 0 */
	size_t len, cap;
	uint64_t max; /* exact */
};

/* `counts` must be by ascending bucket. */
void histogram_add(struct histogram *histogram, const struct bucket_count *counts, size_t len,
		   uint64_t max);
void histogram_free(struct histogram *histogram);
#define AUTO_HISTOGRAM __attribute__((cleanup(histogram_free)))

static inline void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	histogram_add(histogram, other->at, other->len, other->max);
}

uint64_t histogram_count(const struct histogram *histogram);
/* The least value that this share of all are at or below. A share of 1 gives the maximum. It must
 * not be empty. */
uint64_t histogram_quantile(const struct histogram *histogram, double share);

#endif
