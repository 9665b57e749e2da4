/* Writes the samples that a reader gives, with their runs, as a recording of its own. */
#ifndef PARSE_RECORDING_COPY_H
#define PARSE_RECORDING_COPY_H

#include "lib/spool.h"
#include "parse/recording/frames.h"
#include "parse/recording/pseudonyms.h"
#include "parse/recording/transcript.h"
#include "parse/sample.h"

/* Start with `redacts` set, and give the reader the transcript. */
struct copy {
	bool redacts;
	struct transcript transcript;
	struct spool frames; /* the result */

	struct pseudonyms pseudonyms;
	struct frame_writer writer;
	bool in_run;
};

/* For the sample that the transcript has. The first of a run brings its header. */
void copy_sample(struct copy *copy, const struct run_info *info, const struct sample *sample);
/* For a run that has a sample in the copy, before the reader begins another. */
void copy_end_run(struct copy *copy, const struct run_info *info);
void copy_free(struct copy *copy);

#endif
