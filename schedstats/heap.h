/* Settings of glibc's malloc(). Page faults would be a third of a large machine's report. */
#ifndef SCHEDSTATS_HEAP_H
#define SCHEDSTATS_HEAP_H

/* Without it, each large array is mapped anew as it grows, and its pages fault again. */
void heap_keep_freed_memory(void);
/* Not for a recorder: the kernel may compact memory to find them, which other tasks can feel. */
void heap_use_huge_pages(void);

#endif
