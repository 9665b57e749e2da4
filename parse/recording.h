/* The text inside a recording's frames, both ways. schedstats.data(5) is its definition. */
#ifndef PARSE_RECORDING_H
#define PARSE_RECORDING_H

#include "parse/sample.h"
#include "parse/stream.h"

#define RECORDING_FORMAT 1

enum data_kind {
	DATA_SCHEDSTAT,
	DATA_STAT,
	DATA_TOPOLOGY,
	DATA_EVENTS,
	DATA_THREADS,
	NR_DATA_KINDS
};
extern const char *const data_sources[NR_DATA_KINDS];

/* Each appends lines. A sample is its line and then its data, all in one frame. */
void recording_put_header(struct buf *out, const struct run_info *info);
void recording_put_sample(struct buf *out, const struct sample *sample);
void recording_put_data(struct buf *out, enum data_kind kind, struct substr data);
void recording_put_note(struct buf *out, const struct note *note);
void recording_put_end(struct buf *out, const struct outcome *outcome);
/* Lines of DATA_EVENTS and DATA_THREADS. */
void recording_put_event(struct buf *out, const struct event_reading *reading);
void recording_put_thread(struct buf *out, const struct thread_reading *thread,
			  const struct cpuset *allowed);

int recording_read(struct stream *stream, const struct reader *reader, struct error *err);
/* Checks that the input is a recording, and finds where its last good frame ends. */
int recording_good_length(struct stream *stream, uint64_t *length, struct error *err);

/* For text that never went into frames: the live views read what `record` would write. */
struct decoder *decoder_new(const char *name, const struct reader *reader);
int decoder_frame(struct decoder *decoder, struct substr text, struct error *err);
void decoder_free(struct decoder *decoder);

#endif
