#include "lib/cpuset.h"

#define GROUP_DIGITS 8
#define PHRASE_WIDTH 24

void cpuset_free(struct cpuset *set)
{
	vec_free(set);
}

static uint64_t word_at(const struct cpuset *set, size_t index)
{
	return index < set->len ? set->at[index] : 0;
}

static void trim(struct cpuset *set)
{
	while (set->len && !*vec_last(set))
		set->len--;
}

void cpuset_add(struct cpuset *set, uint32_t cpu)
{
	if (cpu / 64 >= set->len)
		vec_extend(set, cpu / 64 + 1);
	set->at[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

void cpuset_copy(struct cpuset *set, const struct cpuset *from)
{
	cpuset_clear(set);
	cpuset_or(set, from);
}

void cpuset_or(struct cpuset *set, const struct cpuset *other)
{
	if (other->len > set->len)
		vec_extend(set, other->len);
	for (size_t i = 0; i < other->len; i++)
		set->at[i] |= other->at[i];
}

void cpuset_and(struct cpuset *set, const struct cpuset *other)
{
	for (size_t i = 0; i < set->len; i++)
		set->at[i] &= word_at(other, i);
	trim(set);
}

void cpuset_remove(struct cpuset *set, const struct cpuset *other)
{
	for (size_t i = 0; i < set->len; i++)
		set->at[i] &= ~word_at(other, i);
	trim(set);
}

uint32_t cpuset_count(const struct cpuset *set)
{
	uint32_t count = 0;

	for (size_t i = 0; i < set->len; i++)
		if (set->at[i])
			count += (uint32_t)__builtin_popcountll(set->at[i]);
	return count;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	return a->len == b->len && (!a->len || !memcmp(a->at, b->at, a->len * sizeof(*a->at)));
}

bool cpuset_equal_within(const struct cpuset *a, const struct cpuset *b,
			 const struct cpuset *within)
{
	for (size_t i = 0; i < within->len; i++)
		if ((word_at(a, i) ^ word_at(b, i)) & within->at[i])
			return false;
	return true;
}

bool cpuset_subset(const struct cpuset *part, const struct cpuset *whole)
{
	uint64_t outside = 0;

	if (part->len > whole->len)
		return false;
	for (size_t i = 0; i < part->len; i++)
		outside |= part->at[i] & ~whole->at[i];
	return !outside;
}

bool cpuset_intersects(const struct cpuset *a, const struct cpuset *b)
{
	for (size_t i = MIN(a->len, b->len); i--;)
		if (a->at[i] & b->at[i])
			return true;
	return false;
}

uint32_t cpuset_next(const struct cpuset *set, uint32_t from)
{
	uint64_t wanted = UINT64_MAX << from % 64;

	for (size_t i = from / 64; i < set->len; i++, wanted = UINT64_MAX)
		if (set->at[i] & wanted)
			return (uint32_t)(i * 64) + (uint32_t)__builtin_ctzll(set->at[i] & wanted);
	return NO_CPU;
}

uint32_t cpuset_last(const struct cpuset *set)
{
	if (!set->len)
		return NO_CPU;
	return (uint32_t)(set->len * 64 - 1) - (uint32_t)__builtin_clzll(*vec_last(set));
}

static void add_range(struct cpuset *set, uint32_t first, uint32_t last)
{
	cpuset_add(set, last);
	for (uint32_t word = first / 64; word <= last / 64; word++) {
		const uint64_t from = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX;

		set->at[word] |= word == last / 64 ? from & UINT64_MAX >> (63 - last % 64) : from;
	}
}

int cpuset_parse_list(struct cpuset *set, struct substr list, struct error *err)
{
	struct substr rest = substr_trim(list);

	cpuset_clear(set);
	while (rest.len) {
		struct substr range = substr_trim(substr_cut(&rest, ','));
		const bool single = !memchr(range.at, '-', range.len);
		const struct substr start = substr_cut(&range, '-');
		uint64_t first, last;

		if (!substr_to_u64(start, &first) ||
		    !substr_to_u64(single ? start : range, &last) || last < first)
			return error_set(err, "'%.*s' is not a CPU list such as 0-3,8",
					 SUBSTR_ARG(list));
		if (last >= MAX_CPUS)
			return error_set(err, "'%.*s' goes past the limit of %d CPUs",
					 SUBSTR_ARG(list), MAX_CPUS);
		add_range(set, (uint32_t)first, (uint32_t)last);
	}
	return 0;
}

/* Gives the bits of a group of digits, or -1. */
static int64_t parse_group(const char *digits, size_t len)
{
	int64_t bits = 0;

	/* Nearly every group of a large machine's masks is one of these two. */
	if (len == GROUP_DIGITS && !memcmp(digits, "00000000", GROUP_DIGITS))
		return 0;
	if (len == GROUP_DIGITS && !memcmp(digits, "ffffffff", GROUP_DIGITS))
		return UINT32_MAX;
	for (size_t i = 0; i < len; i++) {
		const int digit = hex_digit(digits[i]);

		if (digit < 0)
			return -1;
		bits = bits << 4 | digit;
	}
	return len ? bits : -1;
}

int cpuset_parse_mask(struct cpuset *set, struct substr mask, struct error *err)
{
	size_t group = mask.len / (GROUP_DIGITS + 1);
	size_t len = mask.len % (GROUP_DIGITS + 1);

	cpuset_clear(set);
	for (const char *at = mask.at;; at += len + 1, len = GROUP_DIGITS, group--) {
		const int64_t bits = parse_group(at, len);

		if (bits < 0 || (group && at[len] != ','))
			return error_set(err, "'%.*s' is not a CPU mask", SUBSTR_ARG(mask));
		if (bits && !set->len) {
			if (group >= MAX_CPUS / 32)
				return error_set(err, "the mask goes past the limit of %d CPUs",
						 MAX_CPUS);
			vec_extend(set, group / 2 + 1);
		}
		if (bits)
			set->at[group / 2] |= (uint64_t)bits << (group % 2 * 32);
		if (!group)
			return 0;
	}
}

/* Returns true if the whole list was written. */
static bool put_ranges(struct buf *out, const struct cpuset *set, size_t width)
{
	const size_t start = out->len;

	for (uint32_t first = cpuset_next(set, 0), last; first != NO_CPU;
	     first = cpuset_next(set, last + 1)) {
		const size_t before = out->len;

		for (last = first; cpuset_has(set, last + 1);)
			last += (last + 1) % 64 == 0 && set->at[(last + 1) / 64] == UINT64_MAX ? 64
											       : 1;
		if (before > start)
			buf_putc(out, ',');
		buf_put_u64(out, first);
		if (last > first) {
			buf_putc(out, '-');
			buf_put_u64(out, last);
		}
		if (out->len - start > width && before > start) {
			out->len = before;
			return false;
		}
	}
	return true;
}

void cpuset_put_list(struct buf *out, const struct cpuset *set)
{
	put_ranges(out, set, SIZE_MAX);
}

void cpuset_put_short(struct buf *out, const struct cpuset *set, size_t width)
{
	const size_t start = out->len;

	if (put_ranges(out, set, width))
		return;
	out->len = start;
	put_ranges(out, set, width - MIN(width, strlen(",...")));
	buf_puts(out, ",...");
}

void cpuset_put_phrase(struct buf *out, const struct cpuset *set)
{
	const uint32_t count = cpuset_count(set);
	const size_t start = out->len;

	buf_printf(out, "CPU%s ", plural(count));
	if (put_ranges(out, set, PHRASE_WIDTH))
		return;
	out->len = start;
	buf_printf(out, "%u CPUs (", count);
	cpuset_put_short(out, set, PHRASE_WIDTH);
	buf_putc(out, ')');
}
