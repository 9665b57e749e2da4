/* A growing run of bytes. A zeroed one is empty. */
#ifndef LIB_BUF_H
#define LIB_BUF_H

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "lib/mem.h"

struct buf {
	char *at;
	size_t len, cap;
};

void buf_free(struct buf *buf);
#define AUTO_BUF __attribute__((cleanup(buf_free)))

/* Room for `more` bytes and a terminator; gives the first free byte. */
static inline char *buf_room(struct buf *buf, size_t more)
{
	if (!buf->at || buf->len + more >= buf->cap)
		vec_reserve(buf, buf->len + more + 1);
	return buf->at + buf->len;
}

static inline void buf_add(struct buf *buf, const void *bytes, size_t len)
{
	if (len)
		memcpy(buf_room(buf, len), bytes, len);
	buf->len += len;
}

static inline void buf_putc(struct buf *buf, char c)
{
	*buf_room(buf, 1) = c;
	buf->len++;
}

static inline void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_fill(struct buf *buf, char c, size_t count);
void buf_put_u64(struct buf *buf, uint64_t number);
/* Blanks between them, and `after` at the end. */
void buf_put_numbers(struct buf *buf, const uint64_t *numbers, size_t count, char after);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF(2);
void buf_vprintf(struct buf *buf, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));

/* The contents as a string, valid until the next change. */
NEVER_NULL char *buf_str(struct buf *buf);
/* The contents as a string that the caller frees; the buffer is left empty. */
NEVER_NULL char *buf_take(struct buf *buf);

#endif
