#include "parse/histogram_text.h"

#define MOST_POOLED (1 << 27)

bool histogram_parse(struct pooled_histogram *histogram, struct bucket_pool *pool,
		     struct substr words)
{
	*histogram = (struct pooled_histogram){ pool->len };
	if (!substr_numbers(&words, &histogram->max, 1))
		return false;
	for (struct substr word; (word = substr_word(&words)).len; histogram->len++) {
		uint64_t bucket, count;

		if (!substr_to_u64(substr_cut(&word, ':'), &bucket) || bucket >= NR_BUCKETS ||
		    !substr_to_u64(word, &count) || !count || count > UINT32_MAX ||
		    (histogram->len && bucket <= vec_last(pool)->bucket) ||
		    pool->len == MOST_POOLED)
			return false;
		*vec_add(pool) = (struct bucket_count){ bucket, count };
	}
	return true;
}

void histogram_put(struct buf *out, const struct histogram *histogram)
{
	buf_put_u64(out, histogram->max);
	vec_for_each(entry, histogram) {
		buf_putc(out, ' ');
		buf_put_u64(out, entry->bucket);
		buf_putc(out, ':');
		buf_put_u64(out, entry->count);
	}
	buf_putc(out, '\n');
}
