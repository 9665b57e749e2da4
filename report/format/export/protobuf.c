#include "report/format/export/protobuf.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2 };

static void put_varint(struct buf *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buf_putc(out, (char)(number | 0x80));
	buf_putc(out, (char)number);
}

static void put_tag(struct buf *out, unsigned field, enum wire_type type)
{
	put_varint(out, (uint64_t)field << 3 | type);
}

void pb_number(struct buf *out, unsigned field, uint64_t number)
{
	put_tag(out, field, WIRE_VARINT);
	put_varint(out, number);
}

void pb_double(struct buf *out, unsigned field, double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	put_tag(out, field, WIRE_FIXED64);
	for (size_t i = 0; i < sizeof(bits); i++)
		buf_putc(out, (char)(bits >> 8 * i));
}

void pb_string(struct buf *out, unsigned field, const char *text)
{
	AUTO_BUF struct buf valid = { 0 };

	text_put_utf8(&valid, text);
	pb_message(out, field, &valid);
}

void pb_message(struct buf *out, unsigned field, struct buf *message)
{
	put_tag(out, field, WIRE_BYTES);
	put_varint(out, message->len);
	buf_add(out, message->at, message->len);
	message->len = 0;
}
