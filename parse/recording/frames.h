/* A recording's container: checksummed zstd frames, of which only verified ones are read. */
#ifndef PARSE_RECORDING_FRAMES_H
#define PARSE_RECORDING_FRAMES_H

#include "parse/stream.h"

#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

struct frame_writer {
	struct ZSTD_CCtx_s *zstd;
	struct buf packed;
};

/* Gives the text as one finished frame, valid until the next call. */
struct substr frame_pack(struct frame_writer *writer, struct substr text);
void frame_writer_free(struct frame_writer *writer);

/* Only `text` is required. */
struct frame_sink {
	/* A verified frame's text, in one or more pieces. It can start and end amid a line. */
	int (*text)(struct frame_sink *sink, struct substr text, struct error *err);
	/* That frame is complete, and ends at this offset of the input. */
	int (*end)(struct frame_sink *sink, uint64_t offset, struct error *err);
	/* These bytes hold no good frame. One follows them, or the input ends. */
	int (*damage)(struct frame_sink *sink, uint64_t from, uint64_t to, struct error *err);
	/* False skips a frame without unpacking or verifying it. Its size is UINT64_MAX or so if it
	 * does not say. */
	bool (*wants)(struct frame_sink *sink, uint64_t offset, uint64_t text_size);

	uint64_t file_bytes;		 /* of the input, to the end of the present frame */
	struct early_snapshot *snapshot; /* of that frame, or NULL */

	/* The sink may set these. */
	uint64_t resume_at; /* an offset further on, of a stream that can seek */
	bool is_done;
};

/* True if the bytes start a zstd frame, or would but for one damaged byte. */
bool frames_start(struct substr bytes);

int frames_read(struct stream *stream, struct frame_sink *sink, struct error *err);

#endif
