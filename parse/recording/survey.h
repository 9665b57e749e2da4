/* Looks ahead in a recording, for where a run ends and where its checkpoints are. It leaves the
 * stream as it is. */
#ifndef PARSE_RECORDING_SURVEY_H
#define PARSE_RECORDING_SURVEY_H

#include "parse/sample.h"
#include "parse/stream.h"

struct checkpoint_place {
	uint64_t offset;
	struct clocks clocks;
};

struct run_survey {
	struct clocks last;   /* of its last sample, */
	uint64_t last_offset; /* whose frame is here */
	VEC(struct checkpoint_place) checkpoints;
};

/*
 * From the frame at `offset` on. It unpacks only the smallest frames and the last sample. Returns
 * false unless the file has a frame for each sample, as the recorder writes it.
 */
bool survey_run(struct run_survey *survey, const struct stream *stream, uint64_t offset,
		uint64_t run_id);

struct run_ends {
	struct clocks first, last;
};

struct file_survey {
	VEC(struct run_ends) runs;
};

/* For any other file. It unpacks it all. */
void survey_file(struct file_survey *survey, const struct stream *stream);

#endif
