#include "lib/histogram.h"

#include <math.h>

static size_t count_missing(const struct histogram *histogram, const struct bucket_count *counts,
			    size_t len)
{
	size_t missing = 0;

	for (size_t i = 0, own = 0; i < len; i++) {
		while (own < histogram->len && histogram->at[own].bucket < counts[i].bucket)
			own++;
		missing += own == histogram->len || histogram->at[own].bucket != counts[i].bucket;
	}
	return missing;
}

/* It merges from the top down, and so in place. */
void histogram_add(struct histogram *histogram, const struct bucket_count *counts, size_t len,
		   uint64_t max)
{
	size_t own = histogram->len, to = own + count_missing(histogram, counts, len);

	histogram->max = MAX(histogram->max, max);
	if (!len)
		return;
	vec_extend(histogram, to);
	while (len) {
		struct bucket_count next = counts[len - 1];

		if (own && histogram->at[own - 1].bucket > next.bucket) {
			histogram->at[--to] = histogram->at[--own];
			continue;
		}
		if (own && histogram->at[own - 1].bucket == next.bucket)
			next.count += histogram->at[--own].count;
		histogram->at[--to] = next;
		len--;
	}
}

void histogram_free(struct histogram *histogram)
{
	vec_free(histogram);
	histogram->max = 0;
}

uint64_t histogram_count(const struct histogram *histogram)
{
	uint64_t count = 0;

	vec_for_each(entry, histogram)
		count += entry->count;
	return count;
}

uint64_t histogram_quantile(const struct histogram *histogram, double share)
{
	const uint64_t count = histogram_count(histogram);
	/* 0.99 * 100 must not round up to 100. */
	const uint64_t rank = (uint64_t)ceil(share * (double)count * (1 - 1e-12));
	uint64_t seen = 0, start, end;
	size_t i = 0;

	while (i + 1 < histogram->len && (seen += histogram->at[i].count) < rank)
		i++;
	start = bucket_start(histogram->at[i].bucket);
	end = bucket_start(histogram->at[i].bucket + 1U);
	/* A wait that ends during a sample can be in one interval's buckets and the other's
	 * maximum. */
	if (rank >= count)
		return MAX(histogram->max, start);
	return MIN(start + (end - start) / 2, MAX(histogram->max, start));
}
