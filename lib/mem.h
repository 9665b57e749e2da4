/* Allocation that never returns NULL, and growable arrays. */
#ifndef LIB_MEM_H
#define LIB_MEM_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Running out of memory is fatal(). */
NEVER_NULL void *mem_must(void *allocation);

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *bytes, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t len);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF(1);

NEVER_NULL void *mem_grow(void *array, size_t *capacity, size_t needed, size_t size);

/* For memory that is about to be written: one system call costs less than a fault for each page. */
void mem_prefault(void *start, size_t size);

/* Returns the array with room for `needed` items. New room is not cleared. */
static inline void *mem_reserve(void *array, size_t *capacity, size_t needed, size_t size)
{
	return array && needed <= *capacity ? array : mem_grow(array, capacity, needed, size);
}

/* Returns the array with at least `needed` items, those beyond the old *len zeroed. */
static inline void *mem_extend(void *array, size_t *len, size_t *capacity, size_t needed,
			       size_t size)
{
	char *items = mem_reserve(array, capacity, needed, size);

	if (needed > *len) {
		memset(items + *len * size, 0, (needed - *len) * size);
		*len = needed;
	}
	return items;
}

/* A zeroed VEC is empty. Growing one moves its items. */
#define VEC(type)                \
	struct {                 \
		type *at;        \
		size_t len, cap; \
	}
#define vec_reserve(v, n) ((v)->at = mem_reserve((v)->at, &(v)->cap, (n), sizeof(*(v)->at)))
#define vec_extend(v, n) \
	((v)->at = mem_extend((v)->at, &(v)->len, &(v)->cap, (n), sizeof(*(v)->at)))
/* Appends a zeroed item and gives its address. */
#define vec_add(v) (vec_extend((v), (v)->len + 1), &(v)->at[(v)->len - 1])
#define vec_remove(v, i) \
	memmove((v)->at + (i), (v)->at + (i) + 1, (--(v)->len - (i)) * sizeof(*(v)->at))
#define vec_last(v) (&(v)->at[(v)->len - 1])
#define vec_free(v) (free((v)->at), (v)->at = NULL, (v)->len = (v)->cap = 0)
#define vec_sort(v, compare) \
	((v)->len ? qsort((v)->at, (v)->len, sizeof(*(v)->at), (compare)) : (void)0)
#define vec_for_each(item, v)                                                               \
	for (__typeof__((v)->at + 0) item = (v)->at; (item) && (item) < (v)->at + (v)->len; \
	     (item)++)
#define array_for_each(item, array) \
	for (__typeof__(&(array)[0]) item = (array); (item) < (array) + ARRAY_SIZE(array); (item)++)

/* For an array of pointers that ends with NULL. */
#define list_for_each(item, list)                                                           \
	for (__typeof__(&*(list)[0]) item = (list)[0], *item##_at = (void *)(list); (item); \
	     (item) = *++item##_at)

static inline uint64_t minus_or_zero(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* The -1, 0 or 1 of a sort function. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline void mem_free_at(void *variable)
{
	free(*(void **)variable);
}
#define AUTO_FREE __attribute__((cleanup(mem_free_at)))

#endif
