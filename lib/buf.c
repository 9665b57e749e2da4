#include "lib/buf.h"

#include <stdio.h>

void buf_free(struct buf *buf)
{
	vec_free(buf);
}

void buf_fill(struct buf *buf, char c, size_t count)
{
	memset(buf_room(buf, count), c, count);
	buf->len += count;
}

void buf_put_u64(struct buf *buf, uint64_t number)
{
	char digits[20];
	size_t first = sizeof(digits);

	do {
		digits[--first] = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	buf_add(buf, digits + first, sizeof(digits) - first);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	char *end = buf_room(buf, 64);
	va_list again;
	int len;

	va_copy(again, args);
	len = vsnprintf(end, buf->cap - buf->len, format, args);
	if (len > 0 && (size_t)len >= buf->cap - buf->len)
		vsnprintf(buf_room(buf, (size_t)len), (size_t)len + 1, format, again);
	va_end(again);
	buf->len += (size_t)MAX(len, 0);
}

void buf_put_numbers(struct buf *buf, const uint64_t *numbers, size_t count, char after)
{
	for (size_t i = 0; i < count; i++) {
		buf_put_u64(buf, numbers[i]);
		buf_putc(buf, (char)(i + 1 < count ? ' ' : after));
	}
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}

char *buf_str(struct buf *buf)
{
	*buf_room(buf, 0) = '\0';
	return buf->at;
}

char *buf_take(struct buf *buf)
{
	char *text = buf_str(buf);

	*buf = (struct buf){ 0 };
	return text;
}
