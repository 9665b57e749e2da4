/* Writes the text inside a recording's frames. schedstats.data(5) defines it. */
#ifndef PARSE_RECORDING_WRITE_H
#define PARSE_RECORDING_WRITE_H

#include "parse/sources/source.h"

#define RECORDING_FORMAT 1

/* Each appends lines. A sample is its own line and then its data, all in one frame. */
void recording_put_header(struct buf *out, const struct run_info *info);
void recording_put_sample(struct buf *out, uint64_t run_id, const struct sample *sample);
/* Follows the header of a run with --keep. It shows a survey where copies of such a file were
 * joined. */
void recording_put_start_line(struct buf *out, struct substr header);
/* The same header, for a run whose first samples are gone. `why` is NULL if they had expired. */
void recording_put_trimmed_header(struct buf *out, struct substr header, const char *why);
void recording_put_data(struct buf *out, const char *source, struct substr data);
/* Goes before a checkpoint, in a frame so small that a reader can find it without unpacking the
 * others. */
void recording_put_index_line(struct buf *out, uint64_t run_id, const struct clocks *clocks);
void recording_put_note(struct buf *out, const struct note *note);
void recording_put_command(struct buf *out, const struct run_info *info);
void recording_put_cell(struct buf *out, const struct bench_cell *cell);
void recording_put_scores(struct buf *out, const struct scores *scores);
void recording_put_end(struct buf *out, uint64_t run_id, const struct outcome *outcome);

#endif
