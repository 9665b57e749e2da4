#include "schedstats/capture/rescue.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "lib/fd.h"
#include "schedstats/capture/file_access.h"

#define MOST_SUFFIXES 1000

/* Creates `name`, or name.1 and so on if that is taken, and sets *made to the one that it is. */
static int create_beside(const char *name, char **made)
{
	for (unsigned suffix = 0; suffix < MOST_SUFFIXES; suffix++) {
		AUTO_OUT_PATH struct out_path path = { 0 };
		struct error ignored;
		int fd;

		free(*made);
		*made = suffix ? xasprintf("%s.%u", name, suffix) : xstrdup(name);
		if (out_path_open(&path, *made, &ignored) < 0)
			return -1;
		fd = openat(path.dir, path.base, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			    PRIVATE_MODE);
		if (fd >= 0 || errno != EEXIST)
			return fd;
	}
	return -1;
}

static int create_temporary(char **made)
{
	free(*made);
	*made = xasprintf("%s/schedstats.XXXXXX", temporary_dir());
	return mkostemp(*made, O_CLOEXEC);
}

static int copy_file(int from, int to, off_t length)
{
	for (off_t offset = 0; offset < length;)
		if (sendfile(to, from, &offset, (size_t)(length - offset)) <= 0)
			return -1;
	return 0;
}

static bool has_its_name(const struct outfile *file, const struct stat *mine)
{
	struct stat named;

	return stat(file->name, &named) == 0 && named.st_dev == mine->st_dev &&
	       named.st_ino == mine->st_ino;
}

enum rescue rescue_removed_file(const struct outfile *file, struct error *what)
{
	AUTO_FREE char *made = NULL;
	AUTO_FD int fd = -1;
	struct stat mine;

	if (!file->regular || !file->committed || fstat(file->fd, &mine) < 0)
		return RESCUE_NOT_NEEDED;
	if (outfile_was_truncated(file)) {
		error_format(what, "%s was truncated by another program during the run",
			     file->name);
		return RESCUE_ELSEWHERE;
	}
	if (mine.st_nlink && has_its_name(file, &mine))
		return RESCUE_NOT_NEEDED;
	if (mine.st_nlink) {
		error_format(what,
			     "%s was renamed during the run, as another recorder does to %s.old; "
			     "the recording is whole under its new name",
			     file->name, file->name);
		return RESCUE_DONE;
	}
	fd = create_beside(file->name, &made);
	if (fd < 0)
		fd = create_temporary(&made);
	if (fd < 0 || copy_file(file->fd, fd, file->committed) < 0) {
		error_format_errno(what, "%s was removed during the run, and cannot be saved as %s",
				   file->name, made);
		return RESCUE_ELSEWHERE;
	}
	file_copy_access(fd, file->fd, &mine);
	error_format(what, "%s was removed during the run; the recording is saved as %s",
		     file->name, made);
	return streq(made, file->name) ? RESCUE_DONE : RESCUE_ELSEWHERE;
}

enum rescue rescue_backlog(const struct outfile *file, struct error *what)
{
	const struct backlog *backlog = &file->backlog;
	AUTO_FREE char *made = NULL;
	AUTO_FD int fd = -1;

	if (!backlog_len(backlog))
		return RESCUE_NOT_NEEDED;
	fd = create_temporary(&made);
	file_give_to_user(fd);
	if (fd < 0 || fd_write_all(fd, backlog->bytes.at + backlog->sent, backlog_len(backlog)) < 0)
		error_format_errno(what,
				   "%s: its reader stalled, and the rest cannot be saved as %s",
				   file->name, made);
	else
		error_format(what,
			     "%s: its reader stalled; the last %zu bytes of the recording are "
			     "saved as %s",
			     file->name, backlog_len(backlog), made);
	return RESCUE_ELSEWHERE;
}
