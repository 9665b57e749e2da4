/* The lines that a reader found good, kept so that its sink can write a copy of the recording. */
#ifndef PARSE_RECORDING_TRANSCRIPT_H
#define PARSE_RECORDING_TRANSCRIPT_H

#include "lib/text.h"

struct transcript_data {
	char *source;
	struct buf lines;
};

/* A zeroed one is empty. */
struct transcript {
	/* The present run's JSON lines from before its first sample, and the others. */
	struct buf header, ending;
	bool has_end;

	/* Of the present sample. */
	struct buf sample_line;
	VEC(struct transcript_data) data;
	uint64_t data_bytes;
	const struct checkpoint
		*latest; /* with --from or --to: the lines before the first sample */
};

void transcript_begin_run(struct transcript *transcript);
/* `type` is the line's own. Each fails if the transcript has grown past its limit. */
int transcript_add_json(struct transcript *transcript, const char *type, const char *source,
			struct substr line, struct error *err);
int transcript_add_data(struct transcript *transcript, struct substr line, struct error *err);
void transcript_free(struct transcript *transcript);

#endif
