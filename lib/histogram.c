#include "lib/histogram.h"

#include <math.h>

/* Adding to a histogram that has every bucket of its range needs no search. */
#define DENSE_FROM_ONE_IN 4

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

/* It works from the top down, and so in place. */
static void merge(struct histogram *histogram, const struct bucket_count *counts, size_t len)
{
	size_t own = histogram->len, to = own + count_missing(histogram, counts, len);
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

/* Gives it an entry for every bucket from `first` to `last`, which are at or beyond its ends. */
static void fill_in(struct histogram *histogram, uint32_t first, uint32_t last)
{
	size_t own = histogram->len;

	if (own == last - first + 1)
		return;
	vec_extend(histogram, last - first + 1);
	for (uint32_t bucket = last + 1; bucket-- > first;)
		histogram->at[bucket - first] = own && histogram->at[own - 1].bucket == bucket
							? histogram->at[--own]
							: (struct bucket_count){ bucket };
}

void histogram_add(struct histogram *histogram, const struct bucket_count *counts, size_t len,
		   uint64_t max)
{
	uint32_t first, last;

	histogram->max = MAX(histogram->max, max);
	if (!len)
		return;
	first = MIN((uint32_t)counts[0].bucket,
		    histogram->len ? (uint32_t)histogram->at[0].bucket : NR_BUCKETS);
	last = MAX((uint32_t)counts[len - 1].bucket,
		   histogram->len ? (uint32_t)vec_last(histogram)->bucket : 0);
	if (MAX(histogram->len, len) * DENSE_FROM_ONE_IN <= last - first) {
		merge(histogram, counts, len);
		return;
	}
	fill_in(histogram, first, last);
	for (size_t i = 0; i < len; i++)
		histogram->at[counts[i].bucket - first].count += counts[i].count;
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
