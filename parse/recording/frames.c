#include "parse/recording/frames.h"

#include <endian.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "parse/recording/limits.h"
#include "parse/recording/read_ahead.h"

#define MAGIC_LEN (sizeof(FRAME_MAGIC) - 1)
#define SKIPPABLE_MAGIC_END "\x2a\x4d\x18"
#define MAX_PACKED ((size_t)1 << 30)
#define NO_DAMAGE UINT64_MAX
/* A frame with more text than this is unpacked twice: once to verify it, once to use it. */
#define PIECE_SIZE ((size_t)8 << 20)
/* A shorter input is not worth a thread. */
#define READ_AHEAD_FROM ((size_t)256 << 10)

/* Readers limit how far a file expands, so a frame that packs too well gets a skippable one after
 * it. */
static void pad(struct buf *packed, size_t text_len)
{
	const uint32_t len = (uint32_t)minus_or_zero(text_len / MAX_EXPANSION + 1, packed->len);

	if (!len)
		return;
	buf_puts(packed, "\x50" SKIPPABLE_MAGIC_END);
	buf_add(packed, &(uint32_t){ htole32(len) }, sizeof(len));
	buf_fill(packed, '\0', len);
}

struct substr frame_pack(struct frame_writer *writer, struct substr text)
{
	const size_t bound = ZSTD_compressBound(text.len);
	size_t len;

	writer->packed.len = 0;
	if (!writer->zstd) {
		writer->zstd = mem_must(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	}
	len = ZSTD_compress2(writer->zstd, buf_room(&writer->packed, bound), bound, text.at,
			     text.len);
	/* With room for the worst case, only a lack of memory can fail it. */
	mem_must(ZSTD_isError(len) ? NULL : writer);
	writer->packed.len = len;
	pad(&writer->packed, text.len);
	return substr_of_buf(&writer->packed);
}

void frame_writer_free(struct frame_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	buf_free(&writer->packed);
}

struct frame_reader {
	struct stream *stream;
	struct frame_sink *sink;
	ZSTD_DCtx *zstd;
	char *piece;
	struct read_ahead *ahead; /* or NULL */
	bool has_tried_ahead;
	uint64_t damage_from; /* the offset of damage that the sink has not been told of */
	uint64_t text_bytes;  /* unpacked so far, from sound frames or not */
};

enum unpacked { DAMAGED, NO_MEMORY, FINISHED, MORE };

/* pzstd puts one before each of its frames. */
static bool is_skippable(struct substr bytes)
{
	return bytes.len >= MAGIC_LEN && (bytes.at[0] & 0xf0) == 0x50 &&
	       substr_starts(substr_from(bytes, 1), SKIPPABLE_MAGIC_END);
}

bool frames_start(struct substr bytes)
{
	size_t same = 0;

	for (size_t i = 0; i < MIN(bytes.len, MAGIC_LEN); i++)
		same += bytes.at[i] == FRAME_MAGIC[i];
	return same >= MAGIC_LEN - 1 || is_skippable(bytes);
}

static int report_damage(struct frame_reader *reader, struct error *err)
{
	const uint64_t from = reader->damage_from;

	reader->damage_from = NO_DAMAGE;
	return from == NO_DAMAGE || !reader->sink->damage
		       ? 0
		       : reader->sink->damage(reader->sink, from, reader->stream->offset, err);
}

static enum unpacked unpack_piece(struct frame_reader *reader, ZSTD_inBuffer *in,
				  struct substr *text)
{
	ZSTD_outBuffer out = { reader->piece, PIECE_SIZE, 0 };
	size_t left;

	if (!in->pos)
		ZSTD_DCtx_reset(reader->zstd, ZSTD_reset_session_only);
	left = ZSTD_decompressStream(reader->zstd, &out, in);
	*text = (struct substr){ reader->piece, out.pos };
	if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation)
		return NO_MEMORY;
	if (ZSTD_isError(left) || (left && out.pos < out.size))
		return DAMAGED;
	return left ? MORE : FINISHED;
}

static int count_text(struct frame_reader *reader, size_t len, size_t packed_len, struct error *err)
{
	reader->text_bytes += len;
	reader->sink->file_bytes = reader->stream->offset + packed_len;
	if (reader->text_bytes <= TEXT_ALLOWANCE + MAX_EXPANSION * reader->sink->file_bytes)
		return 0;
	return error_set(err,
			 "%s: it unpacks to more than the limit of %u MiB and %d times its size",
			 reader->stream->name, (unsigned)(TEXT_ALLOWANCE / MIB), MAX_EXPANSION);
}

/* A sink that chooses its frames skips most of them. */
static bool take_unpacked(struct frame_reader *reader, struct substr *text)
{
	if (!reader->has_tried_ahead && !reader->sink->wants &&
	    reader->text_bytes >= READ_AHEAD_FROM) {
		reader->has_tried_ahead = true;
		reader->ahead = read_ahead_new(reader->stream);
	}
	reader->sink->snapshot = NULL;
	return reader->ahead &&
	       read_ahead_take(reader->ahead, reader->stream, text, &reader->sink->snapshot);
}

/* Gives 1 if the frame was good and the sink has had it, and 0 if it is damaged. */
static int read_frame(struct frame_reader *reader, size_t len, struct error *err)
{
	struct frame_sink *sink = reader->sink;
	struct substr text;
	const bool is_unpacked = take_unpacked(reader, &text);
	const struct substr packed = { stream_peek(reader->stream).at, len };
	ZSTD_inBuffer in = { packed.at, packed.len, 0 };
	enum unpacked state = is_unpacked ? FINISHED : unpack_piece(reader, &in, &text);

	if (count_text(reader, text.len, packed.len, err) < 0)
		return -1;
	if (state == FINISHED)
		return report_damage(reader, err) < 0 || sink->text(sink, text, err) < 0 ? -1 : 1;
	while (state == MORE) {
		if (!memchr(text.at, '\n', text.len))
			return error_set(err, "%s: %s", reader->stream->name, LONG_LINE_MESSAGE);
		state = unpack_piece(reader, &in, &text);
		if (count_text(reader, text.len, packed.len, err) < 0)
			return -1;
	}
	if (state == NO_MEMORY)
		return error_set(
			err, "%s: there is no memory for the window that it was compressed with",
			reader->stream->name);
	if (state == DAMAGED)
		return 0;
	if (report_damage(reader, err) < 0)
		return -1;
	in.pos = 0;
	do {
		state = unpack_piece(reader, &in, &text);
		if (sink->text(sink, text, err) < 0)
			return -1;
	} while (state == MORE);
	return 1;
}

/* Sets *len to the size of the frame that comes next, or to 0 if no whole frame does. */
static int measure_frame(struct stream *stream, size_t *len, struct error *err)
{
	for (;;) {
		const struct substr bytes = stream_peek(stream);
		const size_t size = ZSTD_findFrameCompressedSize(bytes.at, bytes.len);

		*len = ZSTD_isError(size) ? 0 : size;
		if (*len || stream->ended || ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong)
			return 0;
		if (bytes.len > MAX_PACKED)
			return error_set(err, "%s: a frame is larger than the limit of 1 GiB",
					 stream->name);
		if (stream_fill(stream, bytes.len + bytes.len / 2 + 1, err) < 0)
			return -1;
	}
}

static void skip_to_magic(struct stream *stream)
{
	const struct substr bytes = stream_peek(stream);
	const char *found = memmem(bytes.at + 1, bytes.len - 1, FRAME_MAGIC, MAGIC_LEN);

	/* If there is none, keep the last bytes, which could be the start of one. */
	stream_use(stream, found ? (size_t)(found - bytes.at)
				 : MAX(bytes.len, MAGIC_LEN) - (MAGIC_LEN - 1));
}

static int read_frames(struct frame_reader *reader, struct error *err)
{
	struct stream *stream = reader->stream;
	struct frame_sink *sink = reader->sink;

	while (stream_fill(stream, MAGIC_LEN, err) == 0) {
		bool skippable = is_skippable(stream_peek(stream));
		size_t len = 0;
		int good = 0;

		if (!stream_peek(stream).len)
			return report_damage(reader, err);
		if ((skippable || substr_starts(stream_peek(stream), FRAME_MAGIC)) &&
		    measure_frame(stream, &len, err) < 0)
			return -1;
		if (len && !skippable && sink->wants)
			skippable =
				!sink->wants(sink, stream->offset,
					     ZSTD_getFrameContentSize(stream_peek(stream).at, len));
		if (len && !skippable)
			good = read_frame(reader, len, err);
		if (good < 0 ||
		    (good && sink->end && sink->end(sink, stream->offset + len, err) < 0))
			return -1;
		if (good || (len && skippable)) {
			stream_use(stream, len);
		} else {
			reader->damage_from = MIN(reader->damage_from, stream->offset);
			skip_to_magic(stream);
		}
		if (sink->is_done)
			return 0;
		if (sink->resume_at > stream->offset &&
		    stream_seek(stream, sink->resume_at, err) < 0)
			return -1;
	}
	return -1;
}

int frames_read(struct stream *stream, struct frame_sink *sink, struct error *err)
{
	AUTO_FREE char *piece = mem_must(malloc(PIECE_SIZE));
	struct frame_reader reader = { stream, sink, mem_must(ZSTD_createDCtx()), piece,
				       .damage_from = NO_DAMAGE };
	int status;

	/* For 'zstd --long'. Only as much of the window is touched as the frame has text. */
	ZSTD_DCtx_setParameter(reader.zstd, ZSTD_d_windowLogMax,
			       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	status = read_frames(&reader, err);
	read_ahead_free(reader.ahead);
	ZSTD_freeDCtx(reader.zstd);
	return status;
}
