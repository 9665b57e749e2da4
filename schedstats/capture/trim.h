/*
 * --keep: drops the older part of a recording that is being written.
 *
 * Its times are of recording: the file's runs are laid end to end, so the hours for which a machine
 * was down do not push out what came before its crash.
 */
#ifndef CAPTURE_TRIM_H
#define CAPTURE_TRIM_H

#include "schedstats/capture/outfile.h"

/* Where the file can be made to start. */
struct trim_point {
	off_t offset;
	uint64_t at_ns;
	enum { POINT_RUN_START, POINT_EARLIER_CHECKPOINT, POINT_OWN_CHECKPOINT } kind;
	const char *header; /* of an earlier checkpoint's run */
};

/* Start with `keep_ns` set, which is 0 to keep everything. */
struct trimmer {
	uint64_t keep_ns;
	uint64_t earlier_ns; /* the length of the earlier runs */
	uint64_t first_ns;   /* the monotonic clock at our first sample; 0 before it */
	/* After a trim for want of room, halfway back to the file's length before it; else 0. */
	off_t regrown_length;
	VEC(struct trim_point) points; /* the first is the file's start */
};

/* Takes in the earlier runs. Ours begins at the file's end. */
void trimmer_begin(struct trimmer *trimmer, const struct outfile *file);
/* `now_ns`, here and below, is on the monotonic clock. */
void trimmer_add_sample(struct trimmer *trimmer, off_t offset, uint64_t now_ns, bool is_checkpoint);
/* How often the file needs a checkpoint. */
uint64_t trimmer_spacing_ns(const struct trimmer *trimmer);
/* True if the disk would be full before one came in its time. */
bool trimmer_needs_checkpoint(const struct trimmer *trimmer, const struct outfile *file);

/* The latest point that leaves the time to be kept; 0 if that is the file's start. */
size_t trimmer_expired(const struct trimmer *trimmer, uint64_t now_ns);
/* True if it is time to drop what has expired. */
bool trimmer_is_due(const struct trimmer *trimmer, const struct outfile *file, uint64_t now_ns,
		    uint64_t interval_ns);
/* True if the oldest part may go before it has expired, to make room for so many bytes. */
bool trimmer_may_drop_early(const struct trimmer *trimmer, const struct outfile *file,
			    off_t needed);
/* The bytes that the file's disk has room for. */
uint64_t trimmer_room(const struct outfile *file);
/* True if it has no name left, so that a trim is needed to give it one. */
bool trimmer_was_removed(const struct outfile *file);
/* True if another file has its name, as after a `mv` onto it. */
bool trimmer_has_lost_name(const struct outfile *file);

/*
 * Replaces the file by `header` and all from a point on: in one step, unless the disk has no room
 * for a copy. One that the user has moved away stays there.
 */
int trimmer_trim(struct trimmer *trimmer, struct outfile *file, size_t point, struct substr header,
		 struct error *err);
/* Copies the earlier runs to FILE.old, where no trim drops them, if the disk has room to spare. */
void trimmer_save_earlier(const struct trimmer *trimmer, const struct outfile *file);

#endif
