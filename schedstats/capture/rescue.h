/* Saves a recording that could not stay, or could not go, where it was meant to. */
#ifndef CAPTURE_RESCUE_H
#define CAPTURE_RESCUE_H

#include "schedstats/capture/outfile.h"

enum rescue {
	RESCUE_NOT_NEEDED,
	RESCUE_DONE,	 /* the recording is whole; `what` says what happened */
	RESCUE_ELSEWHERE /* it is not under its name; `what` says where it is, or why it is lost */
};

/*
 * Writes a regular file again if it was removed while we wrote it, as by `git clean` or rotation.
 */
enum rescue rescue_removed_file(const struct outfile *file, struct error *what);
/* Puts what a pipe's reader never took in a file. */
enum rescue rescue_backlog(const struct outfile *file, struct error *what);

#endif
