/* Writes one run to the file: its header, its samples with their checkpoints, and its end. */
#ifndef CAPTURE_RUN_WRITER_H
#define CAPTURE_RUN_WRITER_H

#include "parse/recording/frames.h"
#include "schedstats/capture/machine.h"
#include "schedstats/capture/trim.h"

struct run_writer {
	struct machine *machine;
	struct outfile *file;
	int copy; /* a file that gets every frame too, or -1 */
	struct trimmer trimmer;
	/* Optional. With --keep, a failure to write or to trim is only a warning. */
	void (*warn)(const char *message);

	/* Of the present run. */
	struct run_info info; /* the caller's part of the header */
	uint64_t samples, checkpoint_sample, checkpoint_ns;
	uint64_t unwritten; /* samples, since the last that was written */
	uint64_t retry_trim_ns;
	bool trim_fails;
	bool lost_start; /* to another program's truncation, and it would not have expired yet */
	bool holds_trimming; /* the caller sets this to keep all that the file has now */

	struct frame_writer frames;
	struct buf text; /* of the latest sample, until the next call */
	struct buf packed;
};

/* Takes over `info`. */
int run_writer_begin(struct run_writer *writer, struct run_info *info, struct error *err);
int run_writer_sample(struct run_writer *writer, bool is_last, struct error *err);
/* `info` has the scores, the outcome and any notes. */
int run_writer_end(struct run_writer *writer, const struct run_info *info, struct error *err);
/* Appends the text of the header, as the machine is now. */
void run_writer_put_header(const struct run_writer *writer, struct buf *out);
void run_writer_free(struct run_writer *writer);

#endif
