#include "lib/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/fatal.h"

void *mem_must(void *allocation)
{
	if (!allocation)
		fatal("out of memory");
	return allocation;
}

void *xcalloc(size_t count, size_t size)
{
	return mem_must(calloc(count ? count : 1, size));
}

void *xmemdup(const void *bytes, size_t count, size_t size)
{
	void *copy = mem_must(reallocarray(NULL, count ? count : 1, size));

	return count ? memcpy(copy, bytes, count * size) : copy;
}

char *xstrdup(const char *text)
{
	return mem_must(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return mem_must(strndup(text, len));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return mem_must(text);
}

void *mem_grow(void *array, size_t *capacity, size_t needed, size_t size)
{
	*capacity = MAX(needed, *capacity + *capacity / 2 + 4);
	return mem_must(reallocarray(array, *capacity, size));
}

/* It is only a hint, so a kernel before 5.14 may refuse it. */
void mem_prefault(void *start, size_t size)
{
#ifdef MADV_POPULATE_WRITE
	const size_t into_page = (uintptr_t)start % (size_t)getpagesize();

	madvise((char *)start - into_page, size + into_page, MADV_POPULATE_WRITE);
#else
	(void)start;
	(void)size;
#endif
}
