/*
 * A checkpoint is a sample that also has the latest lines of every source that writes only changes.
 * A run can be read from one, or cut at one.
 */
#ifndef PARSE_RECORDING_CHECKPOINT_H
#define PARSE_RECORDING_CHECKPOINT_H

#include "parse/sources/source.h"

/* Those lines are data whose source is the usual name after this. */
#define LATEST_PREFIX "latest/"

/* A zeroed one is empty. */
struct checkpoint {
	VEC(struct latest_lines) by_source; /* as in source_parsers */
};

/* Gives where the lines of a source's new data are to be kept. */
struct latest_lines *checkpoint_begin_data(struct checkpoint *checkpoint,
					   const struct source_parser *source);
/* Does nothing for a source that always writes everything. */
void checkpoint_add_data(struct checkpoint *checkpoint, const struct source_parser *source,
			 struct substr data);
/* Appends its lines as data, to a sample's text. */
void checkpoint_put(struct buf *out, const struct checkpoint *checkpoint);
/* Reads them into the sample, as if they were its own. */
int checkpoint_read(const struct checkpoint *checkpoint, const struct source_input *in,
		    struct error *err);
/* Leaves it empty. */
void checkpoint_free(struct checkpoint *checkpoint);

#endif
