/* --keep: drops the older part of a recording that is being written. */
#ifndef CAPTURE_TRIM_H
#define CAPTURE_TRIM_H

#include "schedstats/capture/outfile.h"

struct kept_checkpoint {
	off_t offset;
	uint64_t at_ns;
};

/* Start with `keep_ns` set, which is 0 to keep everything. */
struct trimmer {
	uint64_t keep_ns;
	uint64_t start_ns;			 /* of the first sample that the file has */
	VEC(struct kept_checkpoint) checkpoints; /* those after that */
};

/* How often the file needs a checkpoint. */
uint64_t trimmer_spacing_ns(const struct trimmer *trimmer);
/* `now_ns` is of the latest sample. */
bool trimmer_is_due(const struct trimmer *trimmer, uint64_t now_ns, uint64_t interval_ns);
/* True if another file has its name, as after a `mv` onto it. */
bool trimmer_has_lost_name(const struct outfile *file);
/*
 * Replaces the file, in one step, by `header` and all from the latest checkpoint that is old
 * enough. If it fails, the file is as it was. One that the user has moved away stays there.
 */
int trimmer_trim(struct trimmer *trimmer, struct outfile *file, struct substr header,
		 uint64_t now_ns, struct error *err);
/* Removes what a recorder that was killed while it trimmed has left. */
void trimmer_clean(const struct outfile *file);

#endif
