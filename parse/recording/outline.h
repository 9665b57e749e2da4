/* Where a recording's runs and checkpoints are, for a recorder that is to add to it. */
#ifndef PARSE_RECORDING_OUTLINE_H
#define PARSE_RECORDING_OUTLINE_H

#include "parse/recording/survey.h"

struct outlined_run {
	uint64_t offset;
	uint64_t first_ns, last_ns; /* of its samples, on its monotonic clock */
	char *header;		    /* the text of its first frame; only with --keep */
	VEC(struct checkpoint_place) checkpoints;
};

/* A zeroed one is empty. */
struct outline {
	VEC(struct outlined_run) runs;
	uint64_t good_length; /* to the end of the last sound frame */
	uint64_t length;

	/* Of the first run. */
	bool has_keep;
	bool was_made_public; /* by a release that left a new file's mode to the umask */
};

/* Fails unless the file is a recording, or is empty. Free the outline either way. */
int outline_read(struct outline *outline, int fd, const char *name, struct error *err);
/* Sets only what is of the first run, and that only if the file is a recording. */
void outline_read_start(struct outline *outline, int fd);
void outline_free(struct outline *outline);
#define AUTO_OUTLINE __attribute__((cleanup(outline_free)))

#endif
