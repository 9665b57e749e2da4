/* Reads a recording into samples. schedstats.data(5) defines it. */
#ifndef PARSE_RECORDING_READ_H
#define PARSE_RECORDING_READ_H

#include "parse/sample.h"
#include "parse/stream.h"

int recording_read(struct stream *stream, const struct reader *reader, struct error *err);

/* For text that never went into frames: the live views read what `record` would write. */
struct decoder *decoder_new(const char *name, const struct reader *reader);
int decoder_frame(struct decoder *decoder, struct substr text, struct error *err);
void decoder_free(struct decoder *decoder);

#endif
