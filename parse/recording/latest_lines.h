/*
 * Some sources write a line only for what has changed. This keeps the latest line about each thing,
 * which is what a reader needs to start amid a run.
 */
#ifndef PARSE_RECORDING_LATEST_LINES_H
#define PARSE_RECORDING_LATEST_LINES_H

#include "lib/map.h"
#include "lib/text.h"

/* A zeroed one is empty. */
struct latest_lines {
	VEC(struct buf) lines;	/* an empty one is free */
	VEC(uint64_t) set_in;	/* for each, the `sample_number` when it was set */
	uint64_t sample_number; /* the owner counts the samples here */
	uint64_t bytes;		/* that the lines take */
	VEC(size_t) free_places;
	struct map place_by_key; /* plus one */
};

void latest_lines_set(struct latest_lines *latest, uint64_t key, struct substr line);
void latest_lines_remove(struct latest_lines *latest, uint64_t key);
/* The same, unless the line is of the present sample. */
void latest_lines_remove_earlier(struct latest_lines *latest, uint64_t key);
/* Appends them all, each with its newline. */
void latest_lines_put(struct buf *out, const struct latest_lines *latest);
/* Leaves it empty. */
void latest_lines_free(struct latest_lines *latest);

#endif
