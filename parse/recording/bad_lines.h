/* A line of a recording that cannot be read costs that line, and the run gets a note. */
#ifndef PARSE_RECORDING_BAD_LINES_H
#define PARSE_RECORDING_BAD_LINES_H

#include "parse/sources/source.h"

/* A zeroed one is empty. */
struct bad_lines {
	uint64_t all, all_bytes; /* of the input */

	/* Of the present run. */
	uint64_t lines, samples;
	char *first; /* where the first is, and what is wrong with it */
};

/* `err` says what is wrong with the line, and where it is. Fails if there have been too many. */
int bad_lines_add(struct bad_lines *bad, size_t len, struct error *err);
/* Gives the run its note, and starts again for the next. */
void bad_lines_end_run(struct bad_lines *bad, struct run_info *info);

/* Gives 1 if the line is dealt with, 0 if it is bad, and -1 if the input is refused. */
int source_take_line(const struct source_parser *source, const struct source_input *in,
		     struct substr line, struct error *err);
/* True if the sample may lack a line of the source. */
bool sample_lacks_lines(const struct sample *sample, const struct source_parser *source);
/* A copy has no bad lines, so its sample's line names the sources that had some. */
void bad_lines_add_key(struct meta *line, const struct sample *sample);
void bad_lines_read_key(struct meta *line, struct sample *sample);

#endif
