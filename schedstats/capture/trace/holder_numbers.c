#include "schedstats/capture/trace/holder_numbers.h"

void holder_numbers_begin(struct holder_numbers *numbers, struct buf *out)
{
	map_free(&numbers->by_hash);
	numbers->out = out;
}

uint32_t holder_number(struct holder_numbers *numbers, uint64_t key, const struct holder *holder)
{
	const uint64_t hash = hash_word(key, (uint64_t)holder->pid << 32 | holder->tid);
	const size_t known = numbers->by_hash.len;
	const uint32_t number = (uint32_t)map_number(&numbers->by_hash, hash) + 1;

	if (number > known)
		holder_put(numbers->out, number, holder);
	return number;
}
