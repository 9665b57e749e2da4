/*
 * Unpacks a file's next frames and parses their snapshots on another CPU, while the reader works on
 * the frames before them.
 */
#ifndef PARSE_RECORDING_READ_AHEAD_H
#define PARSE_RECORDING_READ_AHEAD_H

#include "parse/recording/early_snapshot.h"
#include "parse/stream.h"

/* Gives NULL unless the stream is a regular file, and this process may use a second CPU. */
struct read_ahead *read_ahead_new(const struct stream *stream);
/*
 * Gives the verified text and the snapshot of the frame that the stream is at, until the next call.
 * Returns false if the caller must unpack that frame itself: it is large, damaged, or the first
 * after a seek. It may move the stream's buffer.
 */
bool read_ahead_take(struct read_ahead *ahead, struct stream *stream, struct substr *text,
		     struct early_snapshot **snapshot);
void read_ahead_free(struct read_ahead *ahead);

#endif
