/*
 * A file that we write, often as root, without losing what was there.
 *
 * A regular file is written as a temporary beside it and renamed when the caller commits. It takes
 * the owner and the permissions of the file that it replaces; a new one is private. Devices, FIFOs
 * and our own streams are written in place.
 */
#ifndef CAPTURE_OUTFILE_H
#define CAPTURE_OUTFILE_H

#include <sys/types.h>

#include "parse/recording/outline.h"
#include "schedstats/capture/backlog.h"
#include "schedstats/capture/out_path.h"

enum outfile_mode {
	OUTFILE_PUBLISH, /* as the next, but the umask says who can read a new one */
	OUTFILE_REPLACE,
	OUTFILE_ROTATE, /* what was there becomes FILE.old */
	OUTFILE_APPEND, /* to a recording, under a lock, after its last good frame */
	OUTFILE_KEEP,	/* appends if the file was made with --keep, and else rotates */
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
	struct outline earlier; /* what it is appended to */
};

/* "-" is standard output. Close it even if this fails. */
int outfile_open(struct outfile *file, const char *name, enum outfile_mode mode, struct error *err);
/* All or, where that can be done, nothing. */
int outfile_write(struct outfile *file, struct substr bytes, struct error *err);
/* Puts the file in its place, and makes all that has been written stay. */
int outfile_commit(struct outfile *file, struct error *err);
/* While `fd` is open, outfile_open() refuses to replace its file. */
void outfile_guard(int fd);
/* A regular file's writes append, or one that follows a truncation would hide it. */
void outfile_set_append(const struct outfile *file, bool appends);
/* True if another program has cut off some of what was committed. */
bool outfile_was_truncated(const struct outfile *file);
/* Reads what is left into `earlier`, and goes on after its last good frame. */
void outfile_resume(struct outfile *file);
/* Takes back what has not been committed. Fails if the system reports a late write error. */
int outfile_close(struct outfile *file, struct error *err);

#endif
