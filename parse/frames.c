#include "parse/frames.h"

#include <zstd.h>
#include <zstd_errors.h>

#define MAGIC_LEN (sizeof(FRAME_MAGIC) - 1)
#define MAX_PACKED ((size_t)64 << 20)
#define MAX_WINDOW_LOG 25
/* A frame with more text than this is unpacked twice: once to verify it, once to use it. */
#define PIECE_SIZE ((size_t)8 << 20)

struct substr frame_pack(struct frame_writer *writer, struct substr text)
{
	const size_t bound = ZSTD_compressBound(text.len);
	size_t len;

	if (!writer->zstd) {
		writer->zstd = mem_must(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	}
	len = ZSTD_compress2(writer->zstd, buf_room(&writer->packed, bound), bound, text.at,
			     text.len);
	/* With room for the worst case, only a lack of memory can fail it. */
	return (struct substr){ mem_must(ZSTD_isError(len) ? NULL : writer->packed.at), len };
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
};

enum unpacked { DAMAGED, FINISHED, MORE };

static enum unpacked unpack_piece(struct frame_reader *reader, ZSTD_inBuffer *in,
				  struct substr *text)
{
	ZSTD_outBuffer out = { reader->piece, PIECE_SIZE, 0 };
	size_t left;

	if (!in->pos)
		ZSTD_DCtx_reset(reader->zstd, ZSTD_reset_session_only);
	left = ZSTD_decompressStream(reader->zstd, &out, in);
	*text = (struct substr){ reader->piece, out.pos };
	if (ZSTD_isError(left) || (left && out.pos < out.size))
		return DAMAGED;
	return left ? MORE : FINISHED;
}

/* Gives 1 if the frame was good and the sink has had it, and 0 if it is damaged. */
static int read_frame(struct frame_reader *reader, struct substr packed, struct error *err)
{
	struct frame_sink *sink = reader->sink;
	ZSTD_inBuffer in = { packed.at, packed.len, 0 };
	struct substr text;
	enum unpacked state = unpack_piece(reader, &in, &text);

	if (state == FINISHED)
		return sink->text(sink, text, err) < 0 ? -1 : 1;
	for (; state == MORE; state = unpack_piece(reader, &in, &text))
		if (!memchr(text.at, '\n', text.len))
			return error_set(err, "%s: %s", reader->stream->name, LONG_LINE_MESSAGE);
	if (state == DAMAGED)
		return 0;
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
			return error_set(err, "%s: a frame is larger than the limit of 64 MiB",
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
	bool lost = false;

	while (stream_fill(stream, MAGIC_LEN, err) == 0) {
		size_t len = 0;
		int good = 0;

		if (!stream_peek(stream).len)
			return 0;
		if (substr_starts(stream_peek(stream), FRAME_MAGIC) &&
		    measure_frame(stream, &len, err) < 0)
			return -1;
		if (len)
			good = read_frame(reader, (struct substr){ stream_peek(stream).at, len },
					  err);
		if (good < 0 || (good && sink->end(sink, stream->offset + len, err) < 0))
			return -1;
		if (!good && !lost)
			sink->damage(sink, stream->offset);
		lost = !good;
		if (good)
			stream_use(stream, len);
		else
			skip_to_magic(stream);
	}
	return -1;
}

int frames_read(struct stream *stream, struct frame_sink *sink, struct error *err)
{
	AUTO_FREE char *piece = mem_must(malloc(PIECE_SIZE));
	struct frame_reader reader = { stream, sink, mem_must(ZSTD_createDCtx()), piece };
	int status;

	ZSTD_DCtx_setParameter(reader.zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
	status = read_frames(&reader, err);
	ZSTD_freeDCtx(reader.zstd);
	return status;
}
