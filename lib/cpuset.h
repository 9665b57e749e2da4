/* Sets of CPU numbers. A zeroed one is empty. */
#ifndef LIB_CPUSET_H
#define LIB_CPUSET_H

#include "lib/text.h"

#define MAX_CPUS 16384
#define NO_CPU UINT32_MAX

struct cpuset {
	uint64_t *at; /* the last word is never zero, so equal sets have equal words */
	size_t len, cap;
};

void cpuset_free(struct cpuset *set);
#define AUTO_CPUSET __attribute__((cleanup(cpuset_free)))

static inline bool cpuset_has(const struct cpuset *set, uint32_t cpu)
{
	return cpu / 64 < set->len && (set->at[cpu / 64] >> cpu % 64 & 1);
}

static inline bool cpuset_empty(const struct cpuset *set)
{
	return !set->len;
}

static inline void cpuset_clear(struct cpuset *set)
{
	set->len = 0;
}

void cpuset_add(struct cpuset *set, uint32_t cpu);
void cpuset_copy(struct cpuset *set, const struct cpuset *from);
void cpuset_or(struct cpuset *set, const struct cpuset *other);
void cpuset_and(struct cpuset *set, const struct cpuset *other);
void cpuset_remove(struct cpuset *set, const struct cpuset *other);

uint32_t cpuset_count(const struct cpuset *set);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
bool cpuset_equal_within(const struct cpuset *a, const struct cpuset *b,
			 const struct cpuset *within);
bool cpuset_subset(const struct cpuset *part, const struct cpuset *whole);
bool cpuset_intersects(const struct cpuset *a, const struct cpuset *b);
/* The lowest member that is at least `from`, or NO_CPU. */
uint32_t cpuset_next(const struct cpuset *set, uint32_t from);
uint32_t cpuset_last(const struct cpuset *set);

#define cpuset_for_each(cpu, set)                                 \
	for (uint32_t cpu = cpuset_next(set, 0); (cpu) != NO_CPU; \
	     (cpu) = cpuset_next(set, (cpu) + 1))

/* "0-3,8". An empty list is an empty set. */
int cpuset_parse_list(struct cpuset *set, struct substr list, struct error *err);
/* The kernel's "00,0000000f": hexadecimal, in comma-separated groups of 32 bits. */
int cpuset_parse_mask(struct cpuset *set, struct substr mask, struct error *err);

void cpuset_put_list(struct buf *out, const struct cpuset *set);
/* A list of about `width` characters at most; one that is cut ends in ",...". */
void cpuset_put_short(struct buf *out, const struct cpuset *set, size_t width);
/* For a sentence: "CPU 3", "CPUs 0-3", or "40 CPUs (0,2,4,...)". */
void cpuset_put_phrase(struct buf *out, const struct cpuset *set);

#endif
