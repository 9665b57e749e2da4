#include "parse/recording/histogram_text.h"

#define MOST_DIGITS 10

/* Takes up to ten digits. Gives 0 if there are none. Most of a traced recording passes through
 * here. */
static inline uint64_t take_digits(const char **at, const char *end)
{
	const char *const limit = end - *at > MOST_DIGITS ? *at + MOST_DIGITS : end;
	uint64_t number = 0;

	for (; *at < limit && is_digit(**at); ++*at)
		number = number * 10 + (uint64_t)(**at - '0');
	return number;
}

bool histogram_parse(struct pooled_histogram *histogram, struct bucket_pool *pool,
		     struct substr words)
{
	uint64_t least_bucket = 0;

	*histogram = (struct pooled_histogram){ pool->len };
	if (!substr_numbers(&words, &histogram->max, 1))
		return false;
	vec_reserve(pool, pool->len + NR_BUCKETS);
	for (const char *at = words.at, *const end = at + words.len; at < end; histogram->len++) {
		uint64_t bucket, count;

		if (*at++ != ' ' || at == end || !is_digit(*at))
			return false;
		bucket = take_digits(&at, end);
		if (bucket < least_bucket || bucket >= NR_BUCKETS || at == end || *at++ != ':')
			return false;
		count = take_digits(&at, end);
		if (!count || count > UINT32_MAX)
			return false;
		pool->at[pool->len++] = (struct bucket_count){ bucket, count };
		least_bucket = bucket + 1;
	}
	return true;
}

void histogram_put(struct buf *out, const struct histogram *histogram)
{
	buf_put_u64(out, histogram->max);
	vec_for_each(entry, histogram) {
		if (!entry->count)
			continue;
		buf_putc(out, ' ');
		buf_put_u64(out, entry->bucket);
		buf_putc(out, ':');
		buf_put_u64(out, entry->count);
	}
	buf_putc(out, '\n');
}
