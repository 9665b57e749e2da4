/*
 * A file that we write, often as root, without losing what was there.
 *
 * A regular file is written as a temporary beside it and renamed when the caller commits. It takes
 * the owner and the permissions of the file that it replaces. Devices, FIFOs and our own streams
 * are written in place.
 */
#ifndef CAPTURE_OUTFILE_H
#define CAPTURE_OUTFILE_H

#include <sys/types.h>

#include "schedstats/capture/backlog.h"
#include "schedstats/capture/out_path.h"

enum outfile_mode {
	OUTFILE_REPLACE,
	OUTFILE_ROTATE, /* what was there becomes FILE.old */
	OUTFILE_APPEND, /* to a recording, under a lock, after its last good frame */
};

struct outfile {
	const char *name;
	enum outfile_mode mode;
	int fd;
	bool is_stream; /* our standard output or error */
	bool regular;	/* and so it can be read back, and cut back */
	struct out_path path;
	char *temporary;   /* its name in that directory */
	bool never_blocks; /* set it to have a slow reader's bytes kept in `backlog` */
	struct backlog backlog;
	bool created; /* by appending, and not yet committed */
	off_t length, committed;
	uint64_t dropped; /* bytes of a torn tail */
};

/* "-" is standard output. Close it even if this fails. */
int outfile_open(struct outfile *file, const char *name, enum outfile_mode mode, struct error *err);
/* All or, where that can be done, nothing. */
int outfile_write(struct outfile *file, struct substr bytes, struct error *err);
/* Puts the file in its place, and makes all that has been written stay. */
int outfile_commit(struct outfile *file, struct error *err);
/* While `fd` is open, outfile_open() refuses to replace its file. */
void outfile_guard(int fd);
/* Gives `fd` the owner and permissions of a file. Returns false if the owner could not be kept. */
bool outfile_copy_access(int fd, int from, const struct stat *status);
/* Takes back what has not been committed. Fails if the system reports a late write error. */
int outfile_close(struct outfile *file, struct error *err);

#endif
