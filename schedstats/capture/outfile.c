#include "schedstats/capture/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/fd.h"
#include "parse/recording_read.h"

#define MOST_LINKS 40
#define MODE 0666
/* Leaves room for the temporary's own letters in a name of the greatest length. */
#define NAME_IN_TEMPORARY 200

static size_t dir_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Another user's link, anywhere along the path, could send root's writes where they choose. */
static int check_links(const char *name, const char *path, struct error *err)
{
	for (size_t len = 1; len <= strlen(path); len++) {
		AUTO_FREE char *part = xstrndup(path, len);
		struct stat status;

		if ((path[len] == '/' || !path[len]) && lstat(part, &status) == 0 &&
		    S_ISLNK(status.st_mode) && status.st_uid && status.st_uid != geteuid())
			return error_set(
				err,
				"%s: refusing to write through %s, another user's symbolic link",
				name, part);
	}
	return 0;
}

static int follow_links(struct outfile *file, struct error *err)
{
	file->path = xstrdup(file->name);
	for (int links = 0; links < MOST_LINKS; links++) {
		char target[PATH_MAX], *next;
		ssize_t len;

		if (check_links(file->name, file->path, err) < 0)
			return -1;
		len = readlink(file->path, target, sizeof(target));
		if (len <= 0)
			return 0;
		next = xasprintf("%.*s%.*s", target[0] == '/' ? 0 : (int)dir_length(file->path),
				 file->path, (int)len, target);
		free(file->path);
		file->path = next;
	}
	errno = ELOOP;
	return error_errno(err, "%s", file->name);
}

static int open_temporary(struct outfile *file, struct error *err)
{
	const size_t dir = dir_length(file->path);
	const mode_t mask = umask(0);

	umask(mask);
	file->temporary = xasprintf("%.*s.%.*s.XXXXXX", (int)dir, file->path, NAME_IN_TEMPORARY,
				    file->path + dir);
	file->fd = mkostemp(file->temporary, O_CLOEXEC);
	if (file->fd < 0) {
		file->temporary[0] = '\0';
		return error_errno(err, "%s", file->name);
	}
	fchmod(file->fd, MODE & ~mask);
	flock(file->fd, LOCK_EX | LOCK_NB); /* so that nobody appends amid our run */
	return 0;
}

static int open_to_append(struct outfile *file, struct error *err)
{
	AUTO_STREAM struct stream stream = { .name = file->name };
	const int flags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
	uint64_t length;

	file->fd = open(file->path, flags | O_CREAT | O_EXCL, MODE);
	file->created = file->fd >= 0;
	if (file->fd < 0 && errno == EEXIST)
		file->fd = open(file->path, flags);
	if (file->fd < 0)
		return error_errno(err, "%s", file->name);
	/* Waiting would be worse: runs are appended to be compared, and these would overlap. */
	if (flock(file->fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
		file->created = false;
		return error_set(err, "%s: another recorder has it locked", file->name);
	}
	stream.fd = file->fd;
	if (recording_good_length(&stream, &length, err) < 0)
		return error_wrap(err, "cannot append");
	file->dropped = stream.offset - length;
	file->length = file->committed = (off_t)length;
	if (ftruncate(file->fd, file->length) < 0 || lseek(file->fd, file->length, SEEK_SET) < 0)
		return error_errno(err, "%s", file->name);
	return 0;
}

/* As /dev/stdout is, when that has been sent to a file. */
static int own_stream(const char *name, const struct stat *status)
{
	struct stat stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if ((substr_starts(substr_of(name), "/dev/") ||
		     substr_starts(substr_of(name), "/proc/")) &&
		    !S_ISCHR(status->st_mode) && fstat(fd, &stream) == 0 &&
		    stream.st_dev == status->st_dev && stream.st_ino == status->st_ino)
			return fd;
	return -1;
}

int outfile_open(struct outfile *file, const char *name, enum outfile_mode mode, struct error *err)
{
	int stream = streq(name, "-") ? STDOUT_FILENO : -1;
	struct stat status;
	bool exists = false;

	*file = (struct outfile){ name, mode, -1 };
	if (stream < 0 && follow_links(file, err) < 0)
		return -1;
	if (stream < 0 && stat(name, &status) == 0) {
		exists = true;
		stream = own_stream(name, &status);
	}
	file->is_stream = stream >= 0;
	if (stream >= 0 || (exists && !S_ISREG(status.st_mode))) {
		file->fd = stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
				       : open(name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
		return file->fd < 0 ? error_errno(err, "%s", name) : 0;
	}
	file->regular = true;
	return mode == OUTFILE_APPEND ? open_to_append(file, err) : open_temporary(file, err);
}

static void cut_back(struct outfile *file, off_t length)
{
	if (file->regular && ftruncate(file->fd, length) == 0)
		file->length = lseek(file->fd, length, SEEK_SET);
}

int outfile_write(struct outfile *file, struct substr bytes, struct error *err)
{
	if (fd_write_all(file->fd, bytes.at, bytes.len) == 0) {
		file->length += (off_t)bytes.len;
		return 0;
	}
	error_format_errno(err, "%s", file->name);
	cut_back(file, file->length);
	return -1;
}

int outfile_commit(struct outfile *file, struct error *err)
{
	if (file->temporary) {
		AUTO_FREE char *old = xasprintf("%s.old", file->path);

		if (file->mode == OUTFILE_ROTATE && rename(file->path, old) < 0 && errno != ENOENT)
			return error_errno(err, "cannot keep %s as %s", file->name, old);
		if (rename(file->temporary, file->path) < 0)
			return error_errno(err, "%s", file->name);
		free(file->temporary);
		file->temporary = NULL;
	}
	file->created = false;
	file->committed = file->length;
	return 0;
}

int outfile_close(struct outfile *file, struct error *err)
{
	int status = 0;

	if (!file->name)
		return 0;
	if (file->temporary || file->created)
		unlink(file->temporary ? file->temporary : file->path);
	else if (file->length > file->committed)
		cut_back(file, file->committed);
	if (file->fd >= 0 && close(file->fd) < 0)
		status = error_errno(err, "%s", file->name);
	free(file->temporary);
	free(file->path);
	*file = (struct outfile){ 0 };
	return status;
}
