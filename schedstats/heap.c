#include "schedstats/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGEST_IN_HEAP (4 << 20)
/* The heap grows by this much at once. Pages that are never touched cost nothing. */
#define HUGE_HEAP (32 << 20)

void heap_keep_freed_memory(void)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
	mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_IN_HEAP);
	/* A second heap for the thread that reads ahead would count against `ulimit -v`. */
	mallopt(M_ARENA_MAX, 1);
#endif
}

void heap_use_huge_pages(void)
{
#ifdef M_MMAP_THRESHOLD
	char *const old_end = sbrk(0);
	void *volatile large; /* so that the compiler keeps the call */

	mallopt(M_MMAP_THRESHOLD, HUGE_HEAP / 2);
	mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP);
	mallopt(M_TOP_PAD, HUGE_HEAP);
	large = malloc(LARGEST_IN_HEAP);
	free(large);
	madvise(old_end, (size_t)((char *)sbrk(0) - old_end), MADV_HUGEPAGE);
#endif
}
